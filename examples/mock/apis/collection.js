/**
 * The two routes of something that can be created, and then looked up by any of its fields.
 * @param {string} path
 * @returns {Record<string, import("./index.js").Route>}
 */
export function collection(path) {
  /** @type {Record<string, unknown>[]} */
  const items = [];
  return {
    [`POST ${path}`]: ({ body }) => {
      if (typeof body !== "object" || body === null) return "validation_error";
      items.push({ ...body, id: items.length + 1 });
      return { status: 201, body: { data: items.at(-1) } };
    },
    [`GET ${path}`]: ({ url }) => {
      const fields = [...url.searchParams].filter(([name]) => name !== "api_key");
      const data = items.filter((item) => fields.every(([name, value]) => item[name] === value));
      return { status: 200, body: { data } };
    },
  };
}
