import { setTimeout as sleep } from "node:timers/promises";
import express from "express";
import { rateLimit } from "express-rate-limit";
import { callId, startRecorded } from "./recorded.js";

/**
 * express-rate-limit with its default headers and store.
 * @param {import("../rows.js").Row} row
 * @param {import("../trial.js").Setting} setting
 */
export function startExpress({ limits: [{ limit, windowMs }], workMs }, setting) {
  const app = express();
  app.use(rateLimit({ limit, windowMs }));
  app.use(async (request, response) => {
    const busyMs = workMs(setting.calls[callId(request.url)], setting);
    if (busyMs > 0) await sleep(busyMs);
    response.json({});
  });
  return startRecorded(app);
}
