import assert from "node:assert/strict";
import { test } from "node:test";
import { metrics } from "@opentelemetry/api";
import { MeterProvider, MetricReader } from "@opentelemetry/sdk-metrics";
import { createFetch } from "../../../pkg-js/dist/index.js";
import { recipe } from "./support/samples.js";
import { refusal, serveInTurn, success } from "./support/scripted.js";

test("a retry and its wait reach OpenTelemetry's SDK", async (t) => {
  const reader = new (class extends MetricReader {})();
  metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));
  await import(recipe("OpenTelemetry"));
  await serveInTurn(t, refusal(1), success());

  await createFetch()("https://api.example.com/items");

  const [scope] = (await reader.collect()).resourceMetrics.scopeMetrics;
  const points = (name) => scope.metrics.find(({ descriptor }) => descriptor.name === name).dataPoints;
  const retries = points("holdoff.events").find(({ attributes }) => attributes.type === "retry");
  assert.equal(retries.value, 1);
  const waits = points("holdoff.wait").find(({ attributes }) => attributes.reason === retries.attributes.reason);
  assert.equal(waits.value.count, 1);
  assert.ok(waits.value.sum >= 1000);
});
