/** @param {unknown} key */
export function isKey(key) {
  return typeof key === "string" && /^[a-z0-9-]{1,64}$/.test(key);
}

/** @param {string} key */
export function checkKey(key) {
  if (!isKey(key)) throw new TypeError("A store's key is 1 to 64 of a-z, 0-9 and -");
}
