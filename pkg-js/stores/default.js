/** @import { Store } from "../index.js" */
import { environmentVariable } from "../platform.js";
import { memoryStore } from "./memory.js";

const processStore = memoryStore();
/** @type {Map<string, Store>} */
const folderStores = new Map();

/** The store that `HOLDOFF_STORE` names, else this process's memory. */
export function defaultStore() {
  const setting = environmentVariable("HOLDOFF_STORE")?.trim();
  if (!setting || setting.toLowerCase() === "memory") return processStore;
  return folderStores.getOrInsertComputed(setting, lazyFileStore);
}

/**
 * Loads the file store only for those who use it: it needs `node:fs`, which a browser lacks.
 *
 * @param {string} folder
 * @returns {Store}
 */
function lazyFileStore(folder) {
  /** @type {Store | undefined} */
  let loaded;
  // The path also holds from the bundle's folder.
  const load = async () => (loaded ??= (await import("../stores/file.js")).fileStore(folder));
  return {
    get name() {
      return loaded?.name ?? `file:${folder}`;
    },
    swap: async (...request) => (await load()).swap(...request),
    keys: async () => (await load()).keys(),
  };
}
