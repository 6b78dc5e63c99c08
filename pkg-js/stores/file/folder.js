import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const { O_CREAT, O_EXCL, O_NOFOLLOW, O_RDWR, R_OK, W_OK } = fs.constants;
const STICKY = 0o1000;
/** Windows has no such owners or modes, and gives each user a temporary folder. */
const user = () => process.geteuid?.();

/**
 * The absolute path of the store's folder.
 * @param {string | URL | undefined} given
 * @returns {string}
 */
export function chooseFolder(given) {
  if (given instanceof URL) return resolve(fileURLToPath(given));
  if (given === undefined) {
    const named = process.env.HOLDOFF_STORE?.trim();
    return named && named.toLowerCase() !== "memory" ? chooseFolder(named) : privateFolder();
  }
  // The value is not quoted: a Redis URL, given here by mistake, may hold a password.
  if (typeof given !== "string" || given.trim() === "" || /\0|:\/\//.test(given)) {
    throw new TypeError("The file store's folder (or HOLDOFF_STORE) must be a path. For Redis, use redisStore(client)");
  }
  return resolve(given);
}

function privateFolder() {
  // As PHP chooses it: os.tmpdir() would also heed TMP and TEMP.
  const temporary = user() === undefined ? tmpdir() : process.env.TMPDIR || "/tmp";
  return resolve(temporary, `holdoff-${user() ?? 0}`);
}

/** The store's folder, made if it is missing and checked. It opens nothing but plain files that lie in it. */
export class Folder {
  #stats;

  /** @param {string} path */
  constructor(path) {
    this.path = path;
    if (path === privateFolder()) {
      this.#stats = ensure(path, fs.lstatSync);
      const isPrivate = user() === undefined || (this.#stats.uid === user() && (this.#stats.mode & 0o022) === 0);
      if (!isPrivate) throw new Error(`${path} is not private to this user`);
      return;
    }
    this.#stats = ensure(path, fs.statSync);
    if (this.#stats.mode & STICKY) {
      // In a sticky folder, such as /tmp, users can neither append to nor remove each other's files.
      this.path = join(path, "holdoff");
      this.#stats = ensure(this.path, fs.lstatSync, this.#stats);
    }
  }

  /**
   * Whether a file was made or removed in the same whole second.
   * @param {number} time
   */
  changedInSecondOf(time) {
    return Math.floor(this.#stats.mtimeMs / 1000) === Math.floor(time / 1000);
  }

  names() {
    return fs.readdirSync(this.path);
  }

  /** @param {string} name */
  canOpen(name) {
    const path = join(this.path, name);
    try {
      fs.accessSync(path, R_OK | W_OK);
      return isPlain(fs.lstatSync(path));
    } catch {
      return false;
    }
  }

  /**
   * @param {string} name
   * @returns {number | null} Null if there is no such file.
   */
  open(name, flags = 0) {
    const path = join(this.path, name);
    const stats = fs.lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return null;
    if (!isPlain(stats)) throw new Error(`${path} is not a plain file`);
    return fs.openSync(path, O_RDWR | O_NOFOLLOW | flags);
  }

  /**
   * Makes a file for all who may write to the folder, or opens the one that another process just made.
   * @param {string} name
   */
  create(name, flags = 0) {
    try {
      const file = fs.openSync(join(this.path, name), O_RDWR | O_CREAT | O_EXCL | flags, 0o600);
      share(file, this.#stats, 0o6);
      return file;
    } catch (error) {
      const file = this.open(name, flags);
      if (file === null) throw error;
      return file;
    }
  }

  /** @param {string} name */
  remove(name) {
    fs.rmSync(join(this.path, name), { force: true });
  }
}

/** @param {fs.Stats} stats */
function isPlain(stats) {
  return stats.isFile() && stats.nlink === 1;
}

/**
 * @param {string} path
 * @param {typeof fs.statSync} stat
 * @param {fs.Stats} [parent] Given, a new folder is for all who may write to its parent. Else it is private.
 */
function ensure(path, stat, parent) {
  let stats = stat(path, { throwIfNoEntry: false });
  if (!stats) {
    fs.mkdirSync(path, { recursive: true, mode: 0o700 });
    if (parent) {
      const folder = fs.openSync(path, O_NOFOLLOW);
      share(folder, parent, 0o7);
      fs.closeSync(folder);
    }
    stats = stat(path);
  }
  if (!stats.isDirectory()) throw new Error(`${path} is not a folder`);
  return stats;
}

/**
 * Gives `rights` to the owner of `folder`, and to its group and to others if they may write to it.
 * @param {number} file
 * @param {fs.Stats} folder
 * @param {number} rights
 */
function share(file, folder, rights) {
  try {
    fs.fchmodSync(file, rights * (0o100 | ((folder.mode & 0o022) >> 1)));
    fs.fchownSync(file, user() === 0 ? folder.uid : -1, folder.gid);
  } catch {
    // The user is not in the folder's group, or the file system has no owners.
  }
}
