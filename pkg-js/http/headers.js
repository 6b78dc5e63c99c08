/**
 * Header fields in the engine's form: a line for each.
 *
 * @param {HeadersInit | undefined} headers
 */
export function headerText(headers) {
  if (!headers) return "";
  let text = "";
  for (const [name, value] of Symbol.iterator in headers ? headers : Object.entries(headers)) {
    text += `${name}:${value}\n`;
  }
  return text;
}

/**
 * A copy of the same kind, since a wrapped `fetch` may expect what its caller gives.
 *
 * @param {HeadersInit} headers
 * @returns {HeadersInit}
 */
export function copyHeaders(headers) {
  if (Array.isArray(headers)) return headers.map((field) => [...field]);
  return Symbol.iterator in headers ? new Headers(headers) : { ...headers };
}
