import type { Store } from "./index.cjs";

/**
 * Shares what is known of limits through files, between the Node and PHP processes of one machine.
 *
 * @param folder On a local disk. Default: the folder that `HOLDOFF_STORE` names, else one that is private to the
 * user, in the temporary folder.
 */
export function fileStore(folder?: string | URL): Store;
