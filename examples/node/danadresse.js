// Completes an address at Danadresse. Without DANADRESSE_API_KEY it calls a mock that fails twice.
import { createFetch, outcome } from "holdoff";
import { startMock } from "../mock/index.js";

const key = process.env.DANADRESSE_API_KEY;
const mock = key ? undefined : await startMock({ api: "danadresse" });
mock?.failNext(["rate_limit_per_minute", "bad_gateway"]);

// The real host selects this profile by itself. The mock's does not.
const fetch = createFetch({
  profile: "danadresse",
  onEvent: ({ at, status, code, message }) => console.error(new Date(at), status, code, message),
});

const url = new URL("/autocomplete", mock?.url ?? "https://api.danadresse.dk");
url.search = new URLSearchParams({ q: "Rådhuspladsen 1", per_side: "1" }).toString();
const response = await fetch(url, { headers: { "X-Api-Key": key || "mock" } });

if (response.ok) {
  const [suggestion] = await response.json();
  console.log(suggestion.forslagstekst);
} else {
  // Its code says what to fix, and its retryAt is when a spent quota resets.
  console.error(outcome(response));
  process.exitCode = 1;
}
await mock?.close();
