/** @import { HoldoffInit } from "../index.js" */
import { cancelBody, cloneSafely, readPrefix } from "./peek.js";

/**
 * A request's body, kept so that each attempt carries the same bytes.
 *
 * @typedef {object} SavedBody
 * @property {boolean} oneShot Whether it can be sent only once.
 * @property {() => Partial<RequestInit> | Promise<Partial<RequestInit>> | undefined} next Sets it for one attempt.
 * @property {(maxBytes: number) => Promise<string>} text Its start, or nothing if reading would use it up.
 */

const noText = async () => "";
/** @type {SavedBody} */
const NO_BODY = { oneShot: false, next: () => undefined, text: noText };
/** @type {SavedBody} */
const STREAM = { ...NO_BODY, oneShot: true };

/**
 * @param {HoldoffInit["body"]} body
 * @param {Request | undefined} request
 * @returns {SavedBody}
 */
export function saveBody(body, request) {
  if (body === undefined || body === null) return request && request.body !== null ? saveFromRequest(request) : NO_BODY;
  if (typeof body === "function") {
    return { ...NO_BODY, next: async () => ({ body: /** @type {BodyInit} */ (await body()), duplex: "half" }) };
  }
  if (isStream(body)) return STREAM;
  const saved = snapshot(body);
  return { oneShot: false, next: () => ({ body: saved }), text: (maxBytes) => startOf(saved, maxBytes).catch(noText) };
}

/**
 * @param {unknown} body
 * @returns {body is ReadableStream | AsyncIterable<Uint8Array>}
 */
function isStream(body) {
  if (typeof body !== "object" || body === null) return false;
  return "getReader" in body || Symbol.asyncIterator in body || "pipe" in body;
}

/**
 * @param {XMLHttpRequestBodyInit} body
 * @returns {XMLHttpRequestBodyInit}
 */
function snapshot(body) {
  if (typeof body === "string") return body;
  if (ArrayBuffer.isView(body)) return new Uint8Array(body.buffer, body.byteOffset, body.byteLength).slice();
  // The tag, unlike `instanceof`, holds across realms, such as Jest's.
  switch (Reflect.get(Object(body), Symbol.toStringTag)) {
    case "ArrayBuffer":
      return /** @type {ArrayBuffer} */ (body).slice(0);
    case "URLSearchParams":
      return new URLSearchParams(/** @type {URLSearchParams} */ (body));
    case "FormData":
      return encodeForm(/** @type {FormData} */ (body));
    default:
      return body;
  }
}

/**
 * @param {XMLHttpRequestBodyInit} body
 * @param {number} maxBytes
 */
async function startOf(body, maxBytes) {
  if (typeof body === "string" || body instanceof URLSearchParams) return String(body).slice(0, maxBytes);
  const start = /** @type {Blob | ArrayBuffer} */ (body).slice(0, maxBytes);
  return new Blob([start]).text();
}

/**
 * Encodes a form as the HTML standard does. `fetch` would pick a new boundary for each attempt, and
 * `new Response(form).blob()` would read every file into memory; a blob of blobs only refers to them.
 *
 * @param {FormData} form
 */
function encodeForm(form) {
  /** @param {string} text */
  const withCrlf = (text) => text.replace(/\r\n?|\n/g, "\r\n");
  /** @param {string} text */
  const quoted = (text) => `"${text.replace(/["\r\n]/g, encodeURIComponent)}"`;

  const boundary = `holdoff-${crypto.getRandomValues(new BigUint64Array(2)).join("")}`;
  /** @type {BlobPart[]} */
  const parts = [];
  for (const [name, value] of form) {
    const head = `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(withCrlf(name))}`;
    if (typeof value === "string") {
      parts.push(`${head}\r\n\r\n${withCrlf(value)}\r\n`);
    } else {
      // The bytes of a file that only acts as a blob can be had by `fetch` alone.
      if (value.stream !== Blob.prototype.stream) return form;
      const type = value.type || "application/octet-stream";
      parts.push(`${head}; filename=${quoted(value.name)}\r\nContent-Type: ${type}\r\n\r\n`, value, "\r\n");
    }
  }
  return new Blob([...parts, `--${boundary}--\r\n`], { type: `multipart/form-data; boundary=${boundary}` });
}

/**
 * The first attempt sends the request's own body, and later ones the bytes of a clone.
 *
 * @param {Request} request
 * @returns {SavedBody}
 */
function saveFromRequest(request) {
  const spare = cloneUnlessStreamed(request);
  if (!spare) return STREAM;
  /** @type {Promise<Blob> | undefined} */
  let bytes;
  let sent = false;
  return {
    oneShot: false,
    next() {
      // Not a buffer, with which the `fetch` of undici 6 cannot follow a 307.
      if (sent) bytes ??= spare.blob();
      sent = true;
      return bytes?.then((body) => ({ body }));
    },
    text: (maxBytes) => readPrefix(spare, maxBytes).text,
  };
}

/**
 * A clone of a request that was made from a stream would buffer all of it. Such a request looks like any other, but
 * the Fetch standard refuses it the mode `no-cors`.
 *
 * @param {Request} request
 */
function cloneUnlessStreamed(request) {
  const clone = cloneSafely(request);
  const SameKind = /** @type {typeof Request} */ (request.constructor);
  try {
    return new SameKind(clone, { method: "POST", mode: "no-cors", cache: "default", signal: null });
  } catch {
    cancelBody(clone);
    return undefined;
  }
}
