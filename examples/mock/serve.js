// Runs the mock as a process. Each option is a flag: `windowMs` is `--window-ms`.
import { parseArgs } from "node:util";
import { defaults, startMock } from "./index.js";

const flags = Object.entries(defaults).map(([option, fallback]) => ({
  option,
  name: option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`),
  parse: typeof fallback === "string" ? String : Number,
}));
const { values } = parseArgs({
  options: Object.fromEntries(flags.map(({ name }) => [name, { type: "string" }])),
});

const given = flags
  .filter(({ name }) => name in values)
  .map(({ option, name, parse }) => {
    const value = parse(values[name]);
    if (Number.isNaN(value)) throw new Error(`--${name} takes a number, not "${values[name]}"`);
    return [option, value];
  });

const mock = await startMock(Object.fromEntries(given));
console.log(mock.url);
