// All that differs between Node, Deno and a browser. Built-in modules are asked for, not imported, so that a browser
// and a bundler need no stand-ins for them.

const { process, Deno } = /** @type {{ process?: NodeJS.Process & { type?: string }, Deno?: any }} */ (globalThis);

/** Whether `fetch` is a browser's, as it also is in Electron's renderer. */
export const inBrowser = !process?.versions?.node || process.type === "renderer";

/** @type {NodeJS.Process["getBuiltinModule"] | undefined} */
export const builtin = process?.getBuiltinModule;

/**
 * Runs a task once the event loop has read the sockets that are ready, or in a browser at once. It is taken now, before
 * a test puts a fake in its place.
 *
 * @type {(task: () => void) => void}
 */
export const afterReads = builtin?.("node:timers").setImmediate ?? ((task) => task());

/**
 * @param {string} name
 * @returns {string | undefined}
 */
export function environmentVariable(name) {
  // Deno would prompt or throw.
  if (Deno && Deno.permissions.querySync({ name: "env", variable: name }).state !== "granted") return undefined;
  return process?.env?.[name];
}

/**
 * @param {string} text
 * @returns {Uint8Array<ArrayBuffer>}
 */
export function decodeBase64(text) {
  return globalThis.Buffer?.from(text, "base64") ?? Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0));
}

/**
 * Keeps a value for all that a function starts. In a browser it lasts only until the function returns.
 *
 * @template T
 * @returns {{ run<R>(value: T, work: () => R): R, getStore(): T | undefined }}
 */
export function createContext() {
  const hooks = builtin?.("node:async_hooks");
  if (hooks) return new hooks.AsyncLocalStorage();
  /** @type {T[]} */
  const values = [];
  return {
    getStore: () => values.at(-1),
    run(value, work) {
      values.push(value);
      try {
        return work();
      } finally {
        values.pop();
      }
    },
  };
}
