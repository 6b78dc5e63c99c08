// `fetch` reports a dead redirect target just as it does a dead server, though the first has processed the call. So
// for a call that must not go twice, holdoff takes the first hop itself, and leaves the rest to `fetch`.

/** @import { SavedRequest } from "./request.js" */
import { wasm } from "../engine/wasm.js";
import { markRedirected } from "../outcome.js";
import { inBrowser } from "../platform.js";

/**
 * As `Hop` in `src/exports/js/redirect.rs`.
 *
 * @typedef {{ location: string, method: string, keepsBody: boolean, dropped: string[], credentials: string[] }} Hop
 */

/** @param {SavedRequest} request */
export function followsRedirects(request) {
  return (request.setting("redirect") ?? "follow") === "follow";
}

/**
 * A browser hides a redirect's answer, and `integrity` would be checked against it.
 *
 * @param {SavedRequest} request
 */
export function canSeeRedirects(request) {
  return !inBrowser && !request.setting("integrity");
}

/**
 * @param {SavedRequest} request
 * @param {Response} response
 * @returns {Hop | undefined}
 */
export function hopAfter(request, response) {
  return wasm().nextHop(response, request.method);
}

/**
 * @param {SavedRequest} request
 * @param {Hop} hop
 * @param {RequestInit} firstInit
 */
export async function follow(request, hop, firstInit) {
  const target = URL.parse(hop.location, request.url);
  if (!target || !/^https?:$/.test(target.protocol)) throw cannotFollow("its target is not an HTTP URL");
  if (hop.keepsBody && request.oneShot) throw cannotFollow("the request's body was a stream");

  const headers = new Headers(firstInit.headers);
  const leavesOrigin = target.origin !== new URL(request.url).origin;
  for (const name of leavesOrigin ? [...hop.dropped, ...hop.credentials] : hop.dropped) headers.delete(name);
  const body = hop.keepsBody ? await request.body.next() : { body: null };

  const { send } = request;
  const response = await send(target.href, { ...firstInit, ...body, method: hop.method, headers, redirect: "follow" });
  markRedirected(response);
  return response;
}

/** @param {string} why */
function cannotFollow(why) {
  return new TypeError("fetch failed", { cause: new Error(`A redirect cannot be followed: ${why}`) });
}
