// Written by scripts/bundle.js. Do not edit.

// pkg-js/engine/clock.js
var LONGEST_TIMER_MS = 2 ** 31 - 1;
var TIMER_SLACK_MS = 2;
function startTimer(callback, ms) {
  return setTimeout(callback, Math.min(Math.ceil(ms), LONGEST_TIMER_MS));
}
var Clock = class {
  #offset = 0;
  #latest = 0;
  #wakeAt = Infinity;
  /** @type {NodeJS.Timeout | undefined} */
  #timer;
  /** Monotonic milliseconds, even where fake timers start `performance.now` again from zero. */
  now() {
    const reading = performance.now() + this.#offset;
    if (reading < this.#latest) this.#offset += this.#latest - reading;
    else this.#latest = reading;
    return this.#latest;
  }
  /** What `now` last gave. */
  get latest() {
    return this.#latest;
  }
  /** Epoch milliseconds. */
  wall() {
    return Date.now();
  }
  /** @param {number} ms */
  skip(ms) {
    this.#offset += ms;
  }
  /**
   * Replaces the last alarm.
   *
   * @param {number} wakeAt Infinity for none.
   * @param {import("./engine.js").Engine} engine
   */
  setAlarm(wakeAt, engine) {
    if (wakeAt !== this.#wakeAt) {
      clearTimeout(this.#timer);
      this.#wakeAt = wakeAt;
      this.#timer = wakeAt === Infinity ? void 0 : this.#startAlarm(wakeAt, engine);
    }
    if (engine.hasCalls) this.#timer?.ref?.();
    else this.#timer?.unref?.();
  }
  /**
   * @param {number} wakeAt
   * @param {import("./engine.js").Engine} engine
   */
  #startAlarm(wakeAt, engine) {
    const now = this.now();
    const due = Math.min(wakeAt, now + LONGEST_TIMER_MS);
    return startTimer(
      () => {
        const early = due - this.now();
        if (early > TIMER_SLACK_MS) this.#offset += early;
        this.#wakeAt = Infinity;
        this.#timer = void 0;
        engine.step();
      },
      Math.max(due - now, 0)
    );
  }
};

// pkg-js/platform.js
var { process, Deno } = (
  /** @type {{ process?: NodeJS.Process & { type?: string }, Deno?: any }} */
  globalThis
);
var inBrowser = !process?.versions?.node || process.type === "renderer";
var builtin = process?.getBuiltinModule;
var afterReads = builtin?.("node:timers").setImmediate ?? ((task) => task());
function environmentVariable(name) {
  if (Deno && Deno.permissions.querySync({ name: "env", variable: name }).state !== "granted") return void 0;
  return process?.env?.[name];
}
function decodeBase64(text) {
  return globalThis.Buffer?.from(text, "base64") ?? Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0));
}
function createContext() {
  const hooks = builtin?.("node:async_hooks");
  if (hooks) return new hooks.AsyncLocalStorage();
  const values = [];
  return {
    getStore: () => values.at(-1),
    run(value, work) {
      values.push(value);
      try {
        return work();
      } finally {
        values.pop();
      }
    }
  };
}

// pkg-js/engine/wasm.js
import base64 from "../wasm/base64.js";
import { instantiate } from "../wasm/glue.js";
var compiled;
var current;
function runSoon(task) {
  Promise.resolve().then(task);
}
function wasm() {
  compiled ??= new WebAssembly.Module(decodeBase64(base64));
  current ??= instantiate(compiled, runSoon);
  return current;
}
function retireWasm() {
  current = void 0;
}
function toJson(given) {
  return JSON.stringify(given, (_, value) => {
    if (typeof value === "string") return value.toWellFormed();
    if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
    return ["function", "symbol", "bigint"].includes(typeof value) ? [typeof value] : value;
  });
}

// pkg-js/http/peek.js
var clones = /* @__PURE__ */ new WeakMap();
function cloneSafely(message) {
  const clone = (
    /** @type {Message} */
    message.clone()
  );
  const kept = [...clones.get(message) ?? [], clone];
  clones.set(message, kept);
  if (message.body) clones.set(message.body, kept);
  return clone;
}
function readPrefix(message, maxBytes, wantText = true) {
  const { body } = message;
  if (!body?.getReader || body.locked || message.bodyUsed) return { text: Promise.resolve(""), stop() {
  } };
  const reader = (
    /** @type {ReadableStream} */
    cloneSafely(message).body.getReader()
  );
  const stop = () => void reader.cancel().catch(() => {
  });
  return { text: wasm().readPrefix(reader, maxBytes, wantText).finally(stop), stop };
}
function cancelBody(message) {
  const body = message?.body;
  body?.cancel?.().catch(() => {
  });
  body?.destroy?.();
}

// pkg-js/http/abort.js
var aborts = /* @__PURE__ */ new WeakMap();
var Abort = class _Abort {
  /** @type {Set<() => void>} */
  #followers = /* @__PURE__ */ new Set();
  /** @param {AbortSignal} source */
  static of(source) {
    const abort = aborts.get(source) ?? new _Abort(source);
    aborts.set(source, abort);
    return abort;
  }
  /** @param {AbortSignal} source */
  constructor(source) {
    this.source = source;
    this.signal = source instanceof AbortSignal ? AbortSignal.any([source]) : source;
    if (this.signal === source) return;
    aborts.set(this.signal, this);
    builtin?.("node:events").setMaxListeners(Number.MAX_SAFE_INTEGER, this.signal);
  }
  /**
   * @param {() => void} follower Runs on abort.
   * @returns {() => void} Stops following.
   */
  follow(follower) {
    if (this.#followers.size === 0) this.signal.addEventListener("abort", this);
    this.#followers.add(follower);
    return () => {
      this.#followers.delete(follower);
      if (this.#followers.size === 0) this.signal.removeEventListener("abort", this);
    };
  }
  handleEvent() {
    for (const follower of [...this.#followers].reverse()) follower();
  }
};
var collectedBodies = new FinalizationRegistry((unfollow) => unfollow());
var AbortRelay = class {
  /** @type {WeakRef<Response> | undefined} */
  #guarded;
  #unfollow;
  /**
   * @param {Abort} abort
   * @param {AbortController} [controller] The attempt's own, if it has one.
   */
  constructor(abort, controller) {
    this.#unfollow = abort.follow(() => {
      cancelBody(this.#guarded?.deref());
      controller?.abort(abort.signal.reason);
    });
  }
  /**
   * On abort, the `fetch` of undici 6 cancels a body. If that body's clone was cancelled, this ends in an unhandled
   * rejection, and so ends the process. Cancelling the body first prevents it.
   *
   * @param {Response} cloned
   */
  guard(cloned) {
    this.#guarded = new WeakRef(cloned);
  }
  /** @param {object | null | undefined} body The abort must reach it for as long as anyone can read it. */
  endWith(body) {
    if (body) collectedBodies.register(body, this.#unfollow);
    else this.#unfollow();
  }
};

// pkg-js/http/failure.js
var MOST_CAUSES = 8;
var KINDS = [
  [
    "connect",
    /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT|ERR_SOCKET_CONNECTION_TIMEOUT)$/,
    /^(connect|getaddrinfo) E|^Client network socket disconnected before secure TLS|client error \(Connect\): (tcp|dns)/
  ],
  ["timeout", /^(ETIMEDOUT|UND_ERR_HEADERS_TIMEOUT|TimeoutError)$/, /^error sending request.*timed out/],
  [
    "reset",
    /^(ECONNRESET|ECONNABORTED|EPIPE|E(HOST|NET)(UNREACH|DOWN)|UND_ERR_(SOCKET|INFO)|ERR_HTTP2_(STREAM|SESSION|GOAWAY)\w*)$/,
    /^(Failed to fetch|Load failed|NetworkError when attempting)|client error \(SendRequest\)/
  ]
];
function failureOf(error, depth = 0) {
  if (typeof error !== "object" || error === null || depth > MOST_CAUSES) return "unknown";
  if (Array.isArray(error.errors) && error.errors.length > 0) {
    const kinds = error.errors.map((each) => failureOf(each, depth + 1));
    return kinds.find((kind) => kind !== "connect") ?? "connect";
  }
  const code = typeof error.code === "string" ? error.code : String(error.name);
  const match = KINDS.find(([, codes, messages]) => codes.test(code) || messages.test(String(error.message)));
  return match?.[0] ?? failureOf(error.cause, depth + 1);
}

// pkg-js/http/headers.js
function headerText(headers) {
  if (!headers) return "";
  let text = "";
  if (Symbol.iterator in headers) for (const field of headers) text += `${field[0]}:${field[1]}
`;
  else for (const name in headers) text += `${name}:${headers[name]}
`;
  return text;
}
function copyHeaders(headers) {
  if (Array.isArray(headers)) return headers.map((field) => [...field]);
  return Symbol.iterator in headers ? new Headers(headers) : { ...headers };
}

// pkg-js/outcome.js
var LINKS = ["cause", "response", "headers", "detail", "request"];
var MOST_LINKS = 32;
var Adopter = class {
  /** @param {object} object */
  constructor(object) {
    return object;
  }
};
var Filed = class _Filed extends Adopter {
  /** @type {Outcome | undefined} */
  #outcome;
  /** @param {object} object */
  static get(object) {
    return #outcome in object ? object.#outcome : void 0;
  }
  /**
   * @param {object} object
   * @param {Outcome} ended
   */
  static set(object, ended) {
    (#outcome in object ? object : new _Filed(object)).#outcome = ended;
  }
};
function served(attempts, waitedMs, status, requestId = null) {
  return { ok: true, reason: "ok", processed: "yes", attempts, waitedMs, retryAt: null, status, code: null, requestId };
}
function isObject(value) {
  return typeof value === "object" && value !== null;
}
var HoldoffError = class extends Error {
  /**
   * @param {string} message
   * @param {Outcome} ended
   * @param {ErrorOptions} [options]
   */
  constructor(message, ended, options) {
    super(message, options);
    this.name = "HoldoffError";
    this.reason = ended.reason;
    this.retryAt = ended.retryAt;
    Filed.set(this, ended);
  }
};
function outcome(responseOrError) {
  const candidates = /* @__PURE__ */ new Set([responseOrError]);
  for (const candidate of candidates) {
    if (!isObject(candidate)) continue;
    const found = Filed.get(candidate);
    if (found) return found;
    if (candidates.size < MOST_LINKS) for (const link of LINKS) candidates.add(candidate[link]);
  }
  return void 0;
}
function recordResponse(response, ended) {
  Filed.set(response.headers ?? response, ended);
  if (response instanceof Response && Object.isExtensible(response)) response.clone = cloneWithOutcome;
  return response;
}
function cloneWithOutcome() {
  const copy = Object.getPrototypeOf(this).clone.call(this);
  if (this.redirected) markRedirected(copy);
  return recordResponse(
    copy,
    /** @type {Outcome} */
    outcome(this)
  );
}
function recordRequest(request, ended) {
  Filed.set(request, ended);
}
function markRedirected(response) {
  Reflect.defineProperty(response, "redirected", { value: true, configurable: true });
}
function recordError(error, ended) {
  if (!isObject(error)) return error;
  const differs = (Filed.get(error) ?? ended).processed !== ended.processed;
  Filed.set(error, differs ? { ...ended, processed: "maybe" } : ended);
  return error;
}

// pkg-js/http/redirect.js
function followsRedirects(request) {
  return (request.setting("redirect") ?? "follow") === "follow";
}
function canSeeRedirects(request) {
  return !inBrowser && !request.setting("integrity");
}
function hopAfter(request, response) {
  return wasm().nextHop(response, request.method);
}
async function follow(request, hop, firstInit) {
  const target = URL.parse(hop.location, request.url);
  if (!target || !/^https?:$/.test(target.protocol)) throw cannotFollow("its target is not an HTTP URL");
  if (hop.keepsBody && request.oneShot) throw cannotFollow("the request's body was a stream");
  const headers = new Headers(firstInit.headers);
  const leavesOrigin = target.origin !== new URL(request.url).origin;
  for (const name of leavesOrigin ? [...hop.dropped, ...hop.credentials] : hop.dropped) headers.delete(name);
  const body = hop.keepsBody ? await request.body.next() : { body: null };
  const { send } = request;
  const response = await send(target.href, { ...firstInit, ...body, method: hop.method, headers, redirect: "follow" });
  markRedirected(response);
  return response;
}
function cannotFollow(why) {
  return new TypeError("fetch failed", { cause: new Error(`A redirect cannot be followed: ${why}`) });
}

// pkg-js/http/attempt.js
var Attempt = class {
  /** @type {Response | undefined} */
  response;
  /** @type {unknown} */
  #error;
  /** Whether the server has, or may have, answered with a redirect. */
  #redirected = false;
  #abandoned = false;
  /** @type {(() => void) | undefined} */
  #stopReading;
  #abort;
  /** @type {AbortRelay | undefined} */
  #relay;
  /**
   * @param {SavedRequest} request
   * @param {Send} send
   */
  constructor(request, send) {
    this.#abort = request.abort;
    this.report = send.timeoutMs === Infinity ? this.#run(request, send) : this.#runTimed(request, send, send.timeoutMs);
  }
  /** @param {BodyBounds} bounds */
  text(bounds) {
    return this.#read(bounds, true).catch(() => "");
  }
  /**
   * Frees the connection, and keeps the response whole in case it is the last.
   *
   * @param {BodyBounds} bounds
   */
  hold(bounds) {
    this.#read(bounds, false).catch(() => {
    });
  }
  /** Gives up the response, or throws the error. */
  handOver() {
    this.#stopReading?.();
    this.#relay?.endWith(this.response?.body);
    if (!this.response) throw this.#error;
    return this.response;
  }
  discard() {
    this.#abandoned = true;
    this.#stopReading?.();
    this.#relay?.endWith(null);
    cancelBody(this.response);
  }
  /**
   * @param {BodyBounds} bounds
   * @param {boolean} wantText
   */
  async #read({ maxBytes, maxMs }, wantText) {
    if (!this.response) return "";
    this.#stopReading?.();
    this.#relay ??= this.#abort && new AbortRelay(this.#abort);
    this.#relay?.guard(this.response);
    const { text, stop } = readPrefix(this.response, maxBytes, wantText);
    const timer = startTimer(stop, maxMs);
    this.#stopReading = stop;
    return text.finally(() => clearTimeout(timer));
  }
  /**
   * @param {SavedRequest} request
   * @param {Send} send
   * @param {number} timeoutMs
   * @returns {Promise<Input>}
   */
  #runTimed(request, send, timeoutMs) {
    const controller = new AbortController();
    this.#relay = this.#abort && new AbortRelay(this.#abort, controller);
    return new Promise((resolve) => {
      const timer = startTimer(() => {
        this.#abandoned = true;
        this.#error = new DOMException(`No response came within ${Math.ceil(timeoutMs)} ms`, "TimeoutError");
        controller.abort(this.#error);
        resolve((core) => core.failed(send.call, "timeout", this.#redirected));
      }, timeoutMs);
      this.#run(request, send, controller.signal).then((report) => {
        clearTimeout(timer);
        resolve(report);
      });
    });
  }
  /**
   * @param {SavedRequest} request
   * @param {Send} order
   * @param {AbortSignal} [signal]
   * @returns {Promise<Input>}
   */
  async #run(request, { call, repeatable }, signal) {
    const guarded = !repeatable && followsRedirects(request);
    const watching = guarded && canSeeRedirects(request);
    try {
      const body = request.body.next();
      const init = { ...request.init, ...body instanceof Promise ? await body : body };
      if (signal) init.signal = signal;
      if (watching) init.redirect = "manual";
      const { send } = request;
      let response = await send(request.inputFor(init), init);
      const hop = watching && hopAfter(request, response);
      if (hop) {
        this.#redirected = true;
        cancelBody(response);
        response = await follow(request, hop, init);
      }
      const { status, headers, redirected } = response;
      if (!Number.isInteger(status)) throw new TypeError("The wrapped fetch gave something other than a Response");
      if (this.#abandoned) cancelBody(response);
      else this.response = response;
      const text = headerText(headers);
      return (core) => core.answered(call, status, text, redirected === true);
    } catch (error) {
      this.#error ??= error;
      const failure = failureOf(error);
      return (core) => core.failed(call, failure, this.#redirected || guarded !== watching);
    }
  }
};

// pkg-js/call.js
var Call = class {
  #engine;
  #client;
  #events;
  #request;
  /** @type {Order[]} */
  #orders = [];
  #obeyed = 0;
  /** @type {((value?: unknown) => void) | undefined} */
  #wake;
  /** @type {Attempt | undefined} */
  #attempt;
  #attempts = 0;
  /** Whether the engine was replaced, and has yet to hear of the last attempt. */
  #unreported = false;
  /** Its answers are then read alone, so that one that traps is found. */
  #restarted = false;
  /**
   * @param {Engine} engine
   * @param {Client} client
   * @param {Events} events
   * @param {SavedRequest} request
   */
  constructor(engine, client, events, request) {
    this.id = engine.nextId();
    this.#engine = engine;
    this.#client = client;
    this.#events = events;
    this.#request = request;
  }
  /** Only a response from the network, since a test with fake timers may count on a mock's being handled at once. */
  get canBeBatched() {
    return !this.#restarted && (this.#attempt?.response?.type ?? "default") !== "default";
  }
  /** @param {Order} order */
  deliver(order) {
    this.#orders.push(order);
    this.#wake?.();
    this.#wake = void 0;
  }
  /**
   * Delivers `order` in place of all that a failed engine ordered.
   *
   * @param {Order} order
   */
  interrupt(order) {
    this.#obeyed = this.#orders.length;
    this.deliver(order);
  }
  /** @returns {Promise<Response>} */
  async run() {
    const unfollow = this.#request.abort?.follow(() => this.#engine.step((core) => core.cancel(this.id), this));
    try {
      this.#begin();
      for (; ; ) {
        while (this.#obeyed === this.#orders.length) await new Promise((resolve) => this.#wake = resolve);
        const order = this.#orders[this.#obeyed++];
        if (order.finish) {
          if (this.#unreported) await this.#attempt?.report;
          return this.#finish(order.finish.outcome, order.finish.message);
        } else if (order.fault) {
          await this.#attempt?.report;
          return this.#finish(this.#ownOutcome("engine_fault"), "holdoff's engine failed", order.fault);
        } else this.#obey(order);
      }
    } finally {
      unfollow?.();
    }
  }
  #begin() {
    const { method, url, headerText: headerText2, options, oneShot, abort } = this.#request;
    if (abort?.signal.aborted) {
      this.deliver({ finish: { call: this.id, outcome: this.#ownOutcome("cancelled"), message: "" } });
      return;
    }
    const [client, listen] = [this.#client, this.#events.wanted];
    this.#engine.begin(
      this,
      client,
      (core) => core.begin(this.id, client.id, method, url, headerText2, options, oneShot, listen)
    );
  }
  /** @param {Order} order */
  #obey({ send, event, showRequest, showResponse, hold, invalid }) {
    const call = this.id;
    if (send) this.#send(send);
    else if (event) this.#events.emit(event.event);
    else if (hold) this.#attempt?.hold(hold);
    else if (showRequest) {
      const text = this.#request.body.text(showRequest.maxBytes);
      this.#engine.stepWhen(
        text.then((body) => (core) => core.requestBody(call, body)),
        this
      );
    } else if (showResponse) {
      const text = (
        /** @type {Attempt} */
        this.#attempt.text(showResponse)
      );
      this.#engine.stepWhen(
        text.then((body) => (core) => core.responseBody(call, body)),
        this
      );
    } else if (invalid) throw new TypeError(invalid.message);
    else {
      this.#restarted = true;
      this.#unreported = this.#attempt !== void 0;
      this.#begin();
    }
  }
  /** @param {import("./engine/protocol.js").Send} send */
  #send(send) {
    if (this.#request.abort?.signal.aborted) return;
    if (!this.#unreported || !this.#attempt) {
      this.#attempt?.discard();
      this.#attempt = new Attempt(this.#request, send);
      this.#attempts++;
    }
    this.#unreported = false;
    this.#engine.stepWhen(this.#attempt.report, this);
  }
  /**
   * @param {Outcome} judged
   * @param {string} message
   * @param {ErrorOptions} [fault]
   */
  #finish(judged, message, fault) {
    const ended = this.#unreported ? this.#ownOutcome(judged.reason) : judged;
    ended.attempts = this.#attempts;
    if (this.#attempts === 0) ended.processed = "no";
    if (this.#request.request) recordRequest(this.#request.request, ended);
    const attempt = this.#attempt;
    const signal = this.#request.abort?.signal;
    if (signal?.aborted) {
      attempt?.discard();
      if (ended.ok) Object.assign(ended, { ok: false, reason: "cancelled" });
      throw recordError(signal.reason, ended);
    }
    if (!attempt) throw new HoldoffError(message, ended, fault);
    try {
      return recordResponse(attempt.handOver(), ended);
    } catch (error) {
      throw recordError(error, ended);
    }
  }
  /**
   * An outcome for when no engine can give one.
   *
   * @param {Reason} reason
   * @returns {Outcome}
   */
  #ownOutcome(reason) {
    const status = this.#attempt?.response?.status ?? null;
    const unknown = { waitedMs: 0, retryAt: null, code: null, requestId: null };
    return { ok: false, reason, processed: "maybe", attempts: this.#attempts, status, ...unknown };
  }
};

// pkg-js/engine/calls.js
var Calls = class {
  /** @type {Map<number, { call?: Call }>} */
  #boxes = /* @__PURE__ */ new Map();
  get size() {
    return this.#boxes.size;
  }
  get oldest() {
    return this.#boxes.values().next().value?.call;
  }
  /** @param {Call} call */
  add(call) {
    this.#boxes.set(call.id, { call });
  }
  /** @param {number} id */
  get(id) {
    return this.#boxes.get(id)?.call;
  }
  /** @param {number} id */
  take(id) {
    const box = this.#boxes.get(id);
    if (!box) return void 0;
    const { call } = box;
    box.call = void 0;
    this.#boxes.delete(id);
    return call;
  }
  takeAll() {
    return [...this.#boxes.keys()].map((id) => (
      /** @type {Call} */
      this.take(id)
    ));
  }
};

// pkg-js/engine/exchange.js
async function exchangeWith(store, { exchange, key, expected, next, ttlMs }) {
  await void 0;
  try {
    const { swapped, value, now, tookOver } = await store.swap(key, expected, next, ttlMs);
    if (typeof swapped === "boolean" && typeof (value ?? "") === "string" && Number.isFinite(now)) {
      return (core) => {
        if (tookOver) core.peerLost();
        core.swapped(exchange, swapped, value, now);
      };
    }
  } catch {
  }
  return (core) => core.storeFailed(exchange);
}

// pkg-js/engine/load.js
var ANSWERS_PER_MS = 1;
var BURST = 48;
var LONGEST_GAP_MS = 64;
var Load = class {
  #excess = 0;
  #lastAt = 0;
  get isHigh() {
    return this.#excess > BURST;
  }
  /** @param {number} now */
  countAnswer(now) {
    const drained = Math.min(now - this.#lastAt, LONGEST_GAP_MS) * ANSWERS_PER_MS;
    this.#excess = Math.min(Math.max(this.#excess - drained, 0) + 1, 4 * BURST);
    this.#lastAt = now;
  }
};

// pkg-js/engine/engine.js
var Engine = class {
  #clock;
  #store;
  #load = new Load();
  /** @type {Core | undefined} */
  #core;
  /** @type {WeakSet<Client>} */
  #opened = /* @__PURE__ */ new WeakSet();
  #calls = new Calls();
  /** @type {Input[]} Answers that have come, for the next step. */
  #unread = [];
  /** @type {Output[]} The outputs for `ask`. */
  #replies = [];
  #awaited = 0;
  #lastId = 0;
  /** @type {FinalizationRegistry<number>} */
  #collected = new FinalizationRegistry((client) => this.step((core) => core.close(client)));
  /**
   * @param {Clock} clock
   * @param {Store} [store] Absent for the memory store.
   */
  constructor(clock, store) {
    this.#clock = clock;
    this.#store = store;
  }
  get hasCalls() {
    return this.#calls.size > 0;
  }
  /** Whether an answer is still to come from a server or the store. */
  get busy() {
    return this.#awaited > 0 || this.#unread.length > 0;
  }
  nextId() {
    return ++this.#lastId;
  }
  /**
   * @param {string} options JSON.
   * @returns {Client}
   */
  createClient(options) {
    const client = { id: this.nextId(), options };
    this.#open(client);
    this.#collected.register(client, client.id);
    return client;
  }
  /**
   * @param {Call} call
   * @param {Client} client
   * @param {Input} begin
   */
  begin(call, client, begin) {
    if (!this.#opened.has(client)) this.#open(client);
    this.#calls.add(call);
    this.step(begin, call);
  }
  /**
   * Steps once `input` is known, unless the engine that asked for it has been replaced by then.
   *
   * @param {Promise<Input>} input Never rejects.
   * @param {Call} [call]
   */
  stepWhen(input, call) {
    const asker = this.#core;
    this.#awaited++;
    input.then((known) => {
      this.#awaited--;
      if (asker !== this.#core) this.step(void 0, call);
      else if (this.#load.isHigh && this.#awaited > 0 && call?.canBeBatched) this.#batch(known);
      else this.step(known, call);
    });
  }
  /**
   * Leaves an answer until those of all ready sockets have come, or any step takes it along. Under load that saves a
   * quarter of a call's CPU, since the code of the engine, the callers and `fetch` each runs in a row, from the cache.
   * It also makes each call of a batch wait for the others, which is a loss where the CPU has time to spare.
   *
   * @param {Input} answer
   */
  #batch(answer) {
    if (this.#unread.push(answer) === 1) afterReads(() => this.#unread.length > 0 && this.step());
  }
  /**
   * Steps. A trap fails `call`, or else the oldest call, so that one that recurs cannot go on for ever.
   *
   * @param {Input} [input] Absent if only time has passed.
   * @param {Call} [call] The call that it concerns.
   */
  step(input, call) {
    try {
      this.#advance(input);
    } catch (cause) {
      this.#replace(cause, this.#unread.length > 0 ? void 0 : call ?? this.#calls.oldest);
    }
  }
  /**
   * Steps, and returns the outputs that concern no call. A trap is thrown, and fails no call.
   *
   * @param {Input} input
   */
  ask(input) {
    try {
      this.#advance(input);
      return this.#replies.splice(0);
    } catch (cause) {
      this.#replace(cause);
      throw cause;
    }
  }
  /** @param {Input} [input] */
  #advance(input) {
    this.#core ??= this.#store ? new (wasm()).Engine(true) : new (wasm()).Engine(false, Math.random() * 2 ** 53);
    for (const answer of this.#unread) answer(this.#core);
    input?.(this.#core);
    const wakeAt = this.#core.step(this.#clock.now(), this.#clock.wall(), this);
    if (this.#unread.length > 0) this.#unread = [];
    this.#clock.setAlarm(wakeAt, this);
  }
  /** @param {Client} client */
  #open(client) {
    const [reply] = this.ask((core) => core.open(client.id, client.options, inBrowser));
    if (reply?.invalid) throw new TypeError(reply.invalid.message);
    this.#opened.add(client);
  }
  // The next three are `Host` of src/exports/js/engine.rs. They run inside a step, so they run none of the user's code.
  /** @type {(call: number, attempt: number, timeoutMs: number, repeatable: boolean) => void} */
  onSend(call, _attempt, timeoutMs, repeatable) {
    this.#calls.get(call)?.deliver({ send: { call, timeoutMs, repeatable } });
  }
  /** @type {(call: number, attempts: number, waitedMs: number, status: number, requestId?: string) => void} */
  onServed(call, attempts, waitedMs, status, id) {
    this.#load.countAnswer(this.#clock.latest);
    this.#calls.take(call)?.deliver({ finish: { call, outcome: served(attempts, waitedMs, status, id), message: "" } });
  }
  /** @param {Output} output */
  onOutput(output) {
    if (output.swap) return this.stepWhen(exchangeWith(
      /** @type {Store} */
      this.#store,
      output.swap
    ));
    const { call } = Object.values(output)[0];
    if (call === void 0) this.#replies.push(output);
    this.#calls.get(call)?.deliver(output);
    if (output.finish || output.invalid) this.#calls.take(call);
  }
  /**
   * Fails the culprit, and has the other calls begin again on a new engine.
   *
   * @param {unknown} cause
   * @param {Call} [culprit]
   */
  #replace(cause, culprit) {
    const calls = this.#calls.takeAll();
    retireWasm();
    this.#core = void 0;
    this.#unread = [];
    this.#opened = /* @__PURE__ */ new WeakSet();
    this.#clock.setAlarm(Infinity, this);
    for (const call of calls) call.interrupt(call === culprit ? { fault: { cause } } : { restart: true });
  }
};

// pkg-js/engine/knowledge.js
var STORE_PATIENCE_MS = 5e3;
async function readLimits(engine, store) {
  const stored = store && await withinPatience(readAll(store)).catch(() => void 0);
  const [answer] = engine.ask((core) => {
    for (const { key, value, now } of stored ?? []) core.stored(key, value, now);
    core.limits();
  });
  const { sharing, limits } = (
    /** @type {Required<Output>} */
    answer.limits
  );
  return { store: store?.name ?? "memory", sharing: sharing && stored !== void 0, limits };
}
async function forgetLimits(engine, store) {
  const [answer] = engine.ask((core) => core.reset());
  if (!store) return;
  const { blank } = (
    /** @type {Required<Output>} */
    answer
  );
  const keys = await withinPatience(store.keys());
  await withinPatience(Promise.all(Array.from(keys, (key) => overwrite(store, key, blank))));
}
async function readAll(store) {
  const reads = Array.from(await store.keys(), async (key) => {
    const { value, now } = await store.swap(key, null, null, 0);
    return typeof value === "string" ? [{ key, value, now }] : [];
  });
  return (await Promise.all(reads)).flat();
}
async function overwrite(store, key, { value, ttlMs }) {
  let last = await store.swap(key, null, value, ttlMs);
  while (!last.swapped) last = await store.swap(key, last.value, value, ttlMs);
}
function withinPatience(work) {
  return new Promise((resolve, reject) => {
    const timer = startTimer(() => reject(new Error("holdoff's store did not answer")), STORE_PATIENCE_MS);
    Promise.resolve(work).then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

// pkg-js/events.js
var channel = builtin?.("node:diagnostics_channel").channel("holdoff");
var Events = class {
  #onEvent;
  #warned = false;
  /** @param {Options["onEvent"]} onEvent */
  constructor(onEvent) {
    this.#onEvent = onEvent;
  }
  get wanted() {
    return this.#onEvent !== void 0 || channel?.hasSubscribers === true;
  }
  /**
   * Never rejects: a listener's fault is no reason to lose a call.
   *
   * @param {HoldoffEvent} event
   */
  async emit(event) {
    channel?.publish(event);
    try {
      await this.#onEvent?.call(void 0, event);
    } catch (error) {
      if (!this.#warned) console.warn("holdoff: onEvent threw. Calls go on, and this is said only once.", error);
      this.#warned = true;
    }
  }
};

// pkg-js/http/request-body.js
var noText = async () => "";
var NO_BODY = { oneShot: false, next: () => void 0, text: noText };
var STREAM = { ...NO_BODY, oneShot: true };
function saveBody(body, request) {
  if (body === void 0 || body === null) return request && request.body !== null ? saveFromRequest(request) : NO_BODY;
  if (typeof body === "function") {
    return { ...NO_BODY, next: async () => ({ body: (
      /** @type {BodyInit} */
      await body()
    ), duplex: "half" }) };
  }
  if (isStream(body)) return STREAM;
  const saved = snapshot(body);
  return { oneShot: false, next: () => ({ body: saved }), text: (maxBytes) => startOf(saved, maxBytes).catch(noText) };
}
function isStream(body) {
  if (typeof body !== "object" || body === null) return false;
  return "getReader" in body || Symbol.asyncIterator in body || "pipe" in body;
}
function snapshot(body) {
  if (typeof body === "string") return body;
  if (ArrayBuffer.isView(body)) return new Uint8Array(body.buffer, body.byteOffset, body.byteLength).slice();
  switch (Reflect.get(Object(body), Symbol.toStringTag)) {
    case "ArrayBuffer":
      return (
        /** @type {ArrayBuffer} */
        body.slice(0)
      );
    case "URLSearchParams":
      return new URLSearchParams(
        /** @type {URLSearchParams} */
        body
      );
    case "FormData":
      return encodeForm(
        /** @type {FormData} */
        body
      );
    default:
      return body;
  }
}
async function startOf(body, maxBytes) {
  if (typeof body === "string" || body instanceof URLSearchParams) return String(body).slice(0, maxBytes);
  const start = (
    /** @type {Blob | ArrayBuffer} */
    body.slice(0, maxBytes)
  );
  return new Blob([start]).text();
}
function encodeForm(form) {
  const withCrlf = (text) => text.replace(/\r\n?|\n/g, "\r\n");
  const quoted = (text) => `"${text.replace(/["\r\n]/g, encodeURIComponent)}"`;
  const boundary = `holdoff-${crypto.getRandomValues(new BigUint64Array(2)).join("")}`;
  const parts = [];
  for (const [name, value] of form) {
    const head = `--${boundary}\r
Content-Disposition: form-data; name=${quoted(withCrlf(name))}`;
    if (typeof value === "string") {
      parts.push(`${head}\r
\r
${withCrlf(value)}\r
`);
    } else {
      if (value.stream !== Blob.prototype.stream) return form;
      const type = value.type || "application/octet-stream";
      parts.push(`${head}; filename=${quoted(value.name)}\r
Content-Type: ${type}\r
\r
`, value, "\r\n");
    }
  }
  return new Blob([...parts, `--${boundary}--\r
`], { type: `multipart/form-data; boundary=${boundary}` });
}
function saveFromRequest(request) {
  const spare = cloneUnlessStreamed(request);
  if (!spare) return STREAM;
  let bytes;
  let sent = false;
  return {
    oneShot: false,
    next() {
      if (sent) bytes ??= spare.blob();
      sent = true;
      return bytes?.then((body) => ({ body }));
    },
    text: (maxBytes) => readPrefix(spare, maxBytes).text
  };
}
function cloneUnlessStreamed(request) {
  const clone = cloneSafely(request);
  const SameKind = (
    /** @type {typeof Request} */
    request.constructor
  );
  try {
    return new SameKind(clone, { method: "POST", mode: "no-cors", cache: "default", signal: null });
  } catch {
    cancelBody(clone);
    return void 0;
  }
}

// pkg-js/http/request.js
function isRequest(input) {
  return typeof input === "object" && input !== null && "url" in input && "clone" in input;
}
function urlOf(input) {
  return isRequest(input) ? input.url : String(input);
}
var SavedRequest = class {
  #address;
  /**
   * @param {string | URL | Request} input
   * @param {HoldoffInit | null | undefined} given
   * @param {typeof fetch} send
   */
  constructor(input, given, send) {
    const request = isRequest(input) ? input : void 0;
    const init = {};
    for (const key in given) if (key !== "holdoff") init[key] = given[
      /** @type {keyof HoldoffInit} */
      key
    ];
    if (request && (request.referrerPolicy || request.referrer !== "about:client") && !Object.keys(init).length) {
      init.referrer = request.referrer;
      init.referrerPolicy = request.referrerPolicy;
    }
    const headers = init.headers ?? request?.headers;
    if (headers) init.headers = copyHeaders(headers);
    const signal = init.signal === void 0 ? request?.signal : init.signal;
    this.abort = signal ? Abort.of(signal) : void 0;
    if (this.abort) init.signal = this.abort.signal;
    this.send = send;
    this.request = request;
    this.#address = urlOf(input);
    this.init = init;
    this.method = String(init.method ?? request?.method ?? "GET");
    this.url = inBrowser ? new Request(this.#address).url : this.#address;
    this.headerText = headerText(init.headers);
    this.options = given?.holdoff ? toJson(given.holdoff) : void 0;
    this.body = saveBody(given?.body, request);
    this.oneShot = this.body.oneShot;
  }
  /**
   * The first argument of an attempt. A wrapped `fetch` may read a `Request` by itself, so a used one is renewed.
   *
   * @param {RequestInit} init
   */
  inputFor(init) {
    if (!this.request?.bodyUsed) return this.request ?? this.#address;
    const SameKind = (
      /** @type {typeof Request} */
      this.request.constructor
    );
    return new SameKind(this.request, init);
  }
  /**
   * The value of one of `fetch`'s settings, wherever it was given.
   *
   * @template {keyof RequestInit & keyof Request} Name
   * @param {Name} name
   */
  setting(name) {
    return this.init[name] ?? this.request?.[name];
  }
};

// pkg-js/http/transport.js
var beneath = /* @__PURE__ */ new WeakMap();
var sending;
var Transport = class {
  #given;
  #firstGlobal = globalThis.fetch;
  #base;
  /** @param {Fetch | undefined} given */
  constructor(given) {
    this.#given = given;
    this.#base = given ?? beneath.get(this.#firstGlobal) ?? this.#firstGlobal;
  }
  /** @param {Function} client */
  serve(client) {
    beneath.set(client, this.#base);
  }
  /** @returns {Fetch} */
  choose() {
    const current2 = globalThis.fetch;
    if (this.#given || current2 === this.#firstGlobal) return this.#base;
    return beneath.get(current2) ?? this.#marking(current2);
  }
  /**
   * Sends an attempt that has come back to its own client, through a global `fetch` that wraps that client.
   *
   * @param {string | URL | Request} input
   * @param {HoldoffInit} [init]
   * @returns {Promise<Response> | undefined} Undefined for any other call.
   */
  passThrough(input, init) {
    const attempt = sending?.getStore();
    if (attempt?.transport !== this || attempt.url !== urlOf(input)) return void 0;
    const send = this.#base;
    return send(
      input,
      /** @type {RequestInit} */
      init
    );
  }
  /**
   * @param {Fetch} send A mock or a tracer, perhaps, installed since the client was made.
   * @returns {Fetch}
   */
  #marking(send) {
    return (input, init) => {
      sending ??= createContext();
      return sending.run({ transport: this, url: urlOf(input) }, () => send(input, init));
    };
  }
};

// pkg-js/stores/memory.js
var CLOCK = /* @__PURE__ */ Symbol.for("holdoff.clock");
var MemoryStore = class {
  /** @readonly */
  name = "memory";
  /** @param {Clock} clock */
  constructor(clock) {
    Reflect.set(this, CLOCK, clock);
  }
};
function clockOf(store) {
  return Reflect.get(Object(store), CLOCK);
}
function memoryStore() {
  return new MemoryStore(new Clock());
}

// pkg-js/stores/default.js
var processStore = memoryStore();
var folderStores = /* @__PURE__ */ new Map();
function defaultStore() {
  const setting = environmentVariable("HOLDOFF_STORE")?.trim();
  if (!setting || setting.toLowerCase() === "memory") return processStore;
  return folderStores.getOrInsertComputed(setting, lazyFileStore);
}
function lazyFileStore(folder) {
  let loaded;
  const load = async () => loaded ??= (await import("../stores/file.js")).fileStore(folder);
  return {
    get name() {
      return loaded?.name ?? `file:${folder}`;
    },
    swap: async (...request) => (await load()).swap(...request),
    keys: async () => (await load()).keys()
  };
}

// pkg-js/create-fetch.js
var engines = /* @__PURE__ */ new WeakMap();
function createFetch(options = {}) {
  if (typeof options !== "object" || options === null) {
    throw new TypeError("createFetch takes an object of options, such as { fetch } or { profile }");
  }
  const { store: givenStore, onEvent, fetch: givenFetch, ...policy } = options;
  requireFunction("onEvent", onEvent);
  requireFunction("fetch", givenFetch);
  const store = givenStore ?? defaultStore();
  const clock = clockOf(store);
  const shared = clock ? void 0 : requireStore(store);
  const engine = engines.get(store) ?? new Engine(clock ?? new Clock(), shared);
  engines.set(store, engine);
  const client = engine.createClient(toJson(policy));
  const events = new Events(onEvent ?? void 0);
  const transport = new Transport(
    /** @type {typeof globalThis.fetch | undefined} */
    givenFetch
  );
  function fetch(input, init) {
    try {
      return transport.passThrough(input, init) ?? new Call(engine, client, events, new SavedRequest(input, init, transport.choose())).run();
    } catch (error) {
      return Promise.reject(error);
    }
  }
  transport.serve(fetch);
  return Object.assign(fetch, {
    limits: () => readLimits(engine, shared),
    reset: () => forgetLimits(engine, shared)
  });
}
function requireFunction(name, value) {
  if (value !== void 0 && value !== null && typeof value !== "function") {
    throw new TypeError(`The option ${name} must be a function, but its type is ${typeof value}`);
  }
}
function requireStore(store) {
  if (typeof store.swap !== "function" || typeof store.keys !== "function") {
    throw new TypeError(
      "The option store must be memoryStore(), fileStore(), redisStore(client), or have swap and keys"
    );
  }
  return (
    /** @type {Store} */
    store
  );
}

// pkg-js/explain.js
function explain(input) {
  if (typeof input !== "object" || input === null) throw new TypeError("explain takes { request, response }");
  const { request, response, now = Date.now(), ...rest } = input;
  const json = toJson({ ...rest, request: withPlainHeaders(request), response: withPlainHeaders(response), now });
  try {
    return wasm().explain(json);
  } catch (error) {
    if (!(error instanceof TypeError)) retireWasm();
    throw error;
  }
}
function withPlainHeaders(message) {
  if (!(Symbol.iterator in Object(message?.headers))) return message;
  return { ...message, headers: Object.fromEntries(new Headers(message?.headers)) };
}
export {
  HoldoffError,
  createFetch,
  explain,
  memoryStore,
  outcome
};
