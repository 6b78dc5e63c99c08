import { randomUUID } from "node:crypto";
import { collection } from "./collection.js";

const DAY_MS = 86_400_000;
const MAX_BATCH = 250;

/** @type {import("./index.js").Route} */
function enrich({ body }) {
  const addresses = body?.addresses;
  if (!Array.isArray(addresses) || addresses.length === 0 || addresses.length > MAX_BATCH) {
    return "validation_error";
  }
  const data = addresses.map((address) => ({ input: address, matched: true }));
  return { status: 200, body: { data } };
}

/** @type {Record<string, number>} */
const STATUS = {
  validation_error: 400,
  missing_api_key: 401,
  invalid_api_key: 401,
  key_blocked: 403,
  route_not_found: 404,
  minute: 429,
  day: 429,
  internal_error: 500,
  bad_gateway: 502,
  unavailable: 503,
};

/** @returns {import("./index.js").Api} */
export function dealmachine() {
  return {
    limit: 60,
    quota: 5000,
    quotaResetAt: (now) => (Math.floor(now / DAY_MS) + 1) * DAY_MS,
    refusals: { window: "minute", quota: "day" },
    faults: ["internal_error", "bad_gateway", "unavailable"],
    errors: Object.keys(STATUS),
    credential: ({ headers }) => headers.authorization?.replace(/^Bearer /i, ""),
    routes: {
      "POST /v1/enrichment/address": enrich,
      "GET /v1/account": () => ({ status: 200, body: { data: { plan: "mock" } } }),
      ...collection("/v1/lists"),
    },
    headers: ({ window, quota }) => ({
      "X-RateLimit-Limit": window.limit,
      "X-RateLimit-Remaining": window.remaining,
      "X-RateLimit-Reset": Math.ceil(window.resetAt / 1000),
      "X-RateLimit-Day-Limit": quota.limit,
      "X-RateLimit-Day-Remaining": quota.remaining,
    }),
    error(name, _request, { window, quota }) {
      const error = { code: name, message: name, request_id: `req_${randomUUID().slice(-12)}` };
      if (STATUS[name] !== 429) return { status: STATUS[name], body: { error } };
      const seconds = (name === "day" ? quota : window).waitSeconds;
      const refusal = {
        ...error,
        code: "rate_limit_exceeded",
        message: "Too many requests.",
        details: { limit_type: name, retry_after: seconds },
      };
      return { status: 429, headers: { "Retry-After": seconds }, body: { error: refusal } };
    },
  };
}
