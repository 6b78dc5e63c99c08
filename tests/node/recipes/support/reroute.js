import assert from "node:assert/strict";

// Node's fetch makes its dispatcher when it first runs. One from npm's undici need not agree with it.
await fetch("data:,");
const dispatchers = Object.getOwnPropertySymbols(globalThis)
  .filter(({ description }) => description.startsWith("undici.globalDispatcher"))
  .map((key) => [key, globalThis[key]]);
assert.notEqual(dispatchers.length, 0, "Requests cannot be kept on loopback");

/**
 * Sends every request of the global fetch to a local server, whatever its URL. This happens beneath
 * fetch, so a sample keeps its real host, and holdoff chooses its profile as it would for a user.
 */
export function rerouteTo(origin) {
  for (const [key, direct] of dispatchers) {
    globalThis[key] = { dispatch: (options, handler) => direct.dispatch({ ...options, origin }, handler) };
  }
}

// For a child process, which loads this file with --import.
if (process.env.REROUTE_TO) rerouteTo(process.env.REROUTE_TO);
