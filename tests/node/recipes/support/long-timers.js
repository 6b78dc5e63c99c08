const SHORTEST_MS = 5000;

/**
 * Watches the long timers that are set during a test. Gives a function that fires those which would
 * run out in the next `ms`, so that a hold of a second can stand for one of a day.
 */
export function watchLongTimers(t) {
  const pending = new Map();
  const { setTimeout: set, clearTimeout: clear } = globalThis;
  t.mock.method(globalThis, "setTimeout", (callback, delay, ...args) => {
    const timer = set(callback, delay, ...args);
    if (delay >= SHORTEST_MS) pending.set(timer, { delay, fire: () => callback(...args) });
    return timer;
  });
  t.mock.method(globalThis, "clearTimeout", (timer) => {
    pending.delete(timer);
    clear(timer);
  });
  return (ms) => {
    for (const [timer, { delay, fire }] of [...pending]) {
      if (delay > ms) continue;
      clearTimeout(timer);
      fire();
    }
  };
}
