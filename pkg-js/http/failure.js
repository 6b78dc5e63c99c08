// Tells from the transport's error how far an attempt got.

/** @import { Failure } from "../engine/protocol.js" */

const MOST_CAUSES = 8;

/**
 * Each kind, with the codes and messages by which Node, Deno and browsers give it. The first match decides.
 *
 * @type {[Failure, RegExp, RegExp][]}
 */
const KINDS = [
  [
    "connect",
    /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT|ERR_SOCKET_CONNECTION_TIMEOUT)$/,
    /^(connect|getaddrinfo) E|^Client network socket disconnected before secure TLS|client error \(Connect\): (tcp|dns)/,
  ],
  ["timeout", /^(ETIMEDOUT|UND_ERR_HEADERS_TIMEOUT|TimeoutError)$/, /^error sending request.*timed out/],
  [
    "reset",
    /^(ECONNRESET|ECONNABORTED|EPIPE|E(HOST|NET)(UNREACH|DOWN)|UND_ERR_(SOCKET|INFO)|ERR_HTTP2_(STREAM|SESSION|GOAWAY)\w*)$/,
    /^(Failed to fetch|Load failed|NetworkError when attempting)|client error \(SendRequest\)/,
  ],
];

/**
 * @param {any} error
 * @param {number} [depth]
 * @returns {Failure}
 */
export function failureOf(error, depth = 0) {
  if (typeof error !== "object" || error === null || depth > MOST_CAUSES) return "unknown";
  // Node tries each address of a host, and reports them all.
  if (Array.isArray(error.errors) && error.errors.length > 0) {
    const kinds = error.errors.map((/** @type {unknown} */ each) => failureOf(each, depth + 1));
    return kinds.find((/** @type {Failure} */ kind) => kind !== "connect") ?? "connect";
  }
  const code = typeof error.code === "string" ? error.code : String(error.name);
  const match = KINDS.find(([, codes, messages]) => codes.test(code) || messages.test(String(error.message)));
  return match?.[0] ?? failureOf(error.cause, depth + 1);
}
