import { danadresse } from "./danadresse.js";
import { dealmachine } from "./dealmachine.js";

/**
 * @typedef {import("../listen.js").Answer} Answer
 * @typedef {import("../allowance.js").Usage} Usage
 *
 * @typedef {object} Request
 * @property {string} method
 * @property {URL} url
 * @property {import("node:http").IncomingHttpHeaders} headers
 * @property {any} body Parsed JSON, or undefined.
 *
 * @typedef {(request: Request) => Answer | string} Route An answer, or the name of an error.
 *
 * @typedef {object} Api What is particular to one API.
 * @property {number} limit Requests in a window, unless the mock is told otherwise.
 * @property {number} quota The same for the long period: a day or a month.
 * @property {(now: number) => number} quotaResetAt
 * @property {{ window: string, quota: string }} refusals The errors for the two limits.
 * @property {string[]} faults The errors that come at random.
 * @property {string[]} errors Every error that it can give.
 * @property {(request: Request) => string | undefined} credential
 * @property {Record<string, Route>} routes By method and path.
 * @property {(usage: Usage) => Record<string, number>} headers On every answer to a valid key.
 * @property {(name: string, request: Request, usage: Usage) => Answer} error
 */

/** @type {Record<string, () => Api>} */
export const apis = { dealmachine, danadresse };
