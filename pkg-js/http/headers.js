/**
 * Header fields in the engine's form: a line for each.
 *
 * @param {HeadersInit | undefined} headers
 */
export function headerText(headers) {
  if (!headers) return "";
  let text = "";
  if (Symbol.iterator in headers) for (const field of headers) text += `${field[0]}:${field[1]}\n`;
  else for (const name in headers) text += `${name}:${headers[name]}\n`;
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
