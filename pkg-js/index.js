export { createFetch } from "./create-fetch.js";
export { explain } from "./explain.js";
export { HoldoffError, outcome } from "./outcome.js";
export { memoryStore } from "./stores/memory.js";
