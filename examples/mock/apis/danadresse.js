import { collection } from "./collection.js";

/** @type {Record<string, number>} */
const STATUS = {
  invalid_query_parameter: 400,
  missing_api_key: 401,
  invalid_api_key: 401,
  key_blocked: 403,
  origin_not_allowed: 403,
  sandbox_scope: 403,
  route_not_found: 404,
  validation_error: 422,
  rate_limit_per_minute: 429,
  rate_limit_per_visitor: 429,
  quota_exceeded: 429,
  rate_limit_exceeded: 429,
  internal_error: 500,
  bad_gateway: 502,
  upstream_unavailable: 503,
  gateway_timeout: 504,
};

/** @type {import("./index.js").Route} */
function autocomplete({ url }) {
  const text = url.searchParams.get("q");
  if (!text) return "invalid_query_parameter";
  return { status: 200, body: [{ forslagstekst: `${text}, 1550 København V` }] };
}

/** @type {import("./index.js").Route} */
function cleanse({ body }) {
  if (body === undefined) return "validation_error";
  return { status: 200, body: { kategori: "A", resultater: [{ adresse: body }] } };
}

/** @type {import("./index.js").Api["error"]} */
function error(code, { url }, { window, quota }) {
  const status = STATUS[code];
  if (status === 502 || status === 504) return { status };

  const resetsAt = new Date(quota.resetAt).toISOString();
  const details = {
    quota_exceeded: { reason: "free_quota", resets_at: resetsAt },
    rate_limit_exceeded: { reset_at: resetsAt },
  }[code];
  const seconds = {
    rate_limit_per_minute: window.waitSeconds,
    rate_limit_per_visitor: window.waitSeconds,
    upstream_unavailable: 1,
  }[code];
  const body = url.pathname.startsWith("/api/v1/")
    ? { error: { code, message: code, details } }
    : { type: "about:blank", title: code, code, details };
  return { status, headers: seconds ? { "Retry-After": seconds } : {}, body };
}

/** @returns {import("./index.js").Api} */
export function danadresse() {
  return {
    limit: 60,
    quota: 100_000,
    quotaResetAt(now) {
      const today = new Date(now);
      return Date.UTC(today.getUTCFullYear(), today.getUTCMonth() + 1);
    },
    refusals: { window: "rate_limit_per_minute", quota: "quota_exceeded" },
    faults: ["bad_gateway", "gateway_timeout", "reset"],
    errors: Object.keys(STATUS),
    credential: ({ headers, url }) => headers["x-api-key"]?.toString() ?? url.searchParams.get("api_key") ?? undefined,
    routes: {
      "GET /autocomplete": autocomplete,
      "POST /datavask/adresser": cleanse,
      "GET /api/v1/enrich/bbr": () => ({ status: 200, body: { data: { buildings: 1 } } }),
      ...collection("/api/v1/webhooks"),
    },
    headers: () => ({}),
    error,
  };
}
