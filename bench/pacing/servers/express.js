import express from "express";
import { rateLimit } from "express-rate-limit";
import { startRecorded } from "./recorded.js";

/**
 * express-rate-limit with its default headers and store.
 * @param {import("../rows.js").Row} row
 */
export function startExpress({ limits: [{ limit, windowMs }] }) {
  const app = express();
  app.use(rateLimit({ limit, windowMs }));
  app.use((_request, response) => response.json({}));
  return startRecorded(app);
}
