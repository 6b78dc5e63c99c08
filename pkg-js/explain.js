/** @import { ExplainInput, Explanation } from "./index.js" */
import { retireWasm, toJson, wasm } from "./engine/wasm.js";

/**
 * @param {ExplainInput} input
 * @returns {Explanation}
 */
export function explain(input) {
  if (typeof input !== "object" || input === null) throw new TypeError("explain takes { request, response }");
  const { request, response, now = Date.now(), ...rest } = input;
  const json = toJson({ ...rest, request: withPlainHeaders(request), response: withPlainHeaders(response), now });
  try {
    return wasm().explain(json);
  } catch (error) {
    if (!(error instanceof TypeError)) retireWasm();
    throw error;
  }
}

/** @param {{ headers?: HeadersInit } | undefined} message */
function withPlainHeaders(message) {
  if (!(Symbol.iterator in Object(message?.headers))) return message;
  return { ...message, headers: Object.fromEntries(new Headers(message?.headers)) };
}
