// In a browser holdoff neither sleeps nor retries, since the next keystroke is the retry. It still
// remembers a refusal, so the keystrokes inside the server's wait send nothing.
import { createFetch, outcome } from "holdoff";
import { apiKey, apiUrl } from "./settings.js";

const fetch = createFetch({ profile: "danadresse" });
const [field, list, status] = ["input", "ul", "[role=status]"].map((selector) => document.querySelector(selector));
let lookup = new AbortController();

field.addEventListener("input", async () => {
  lookup.abort();
  lookup = new AbortController();
  const { signal } = lookup;
  if (field.value.trim() === "") return show([], "");

  try {
    const query = new URLSearchParams({ q: field.value, api_key: apiKey });
    const response = await fetch(`${apiUrl}/autocomplete?${query}`, { signal });
    if (!response.ok) throw new Error("The lookup failed", { cause: response });
    show(await response.json(), "");
  } catch (error) {
    if (!signal.aborted) show([], apology(outcome(error)?.retryAt));
  }
});

/** @param {number | null | undefined} retryAt */
function apology(retryAt) {
  if (!retryAt) return "No suggestions just now. Keep typing.";
  return `Suggestions are back at ${new Date(retryAt).toLocaleTimeString()}.`;
}

/**
 * @param {{ forslagstekst: string }[]} suggestions
 * @param {string} message
 */
function show(suggestions, message) {
  const items = suggestions.map(({ forslagstekst }) =>
    Object.assign(document.createElement("li"), { textContent: forslagstekst }),
  );
  list.replaceChildren(...items);
  status.textContent = message;
}
