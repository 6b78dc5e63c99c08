/** @import { Call } from "../call.js" */
/** @import { Store } from "../index.js" */
/** @import { Clock } from "./clock.js" */
/** @import { Exchange, Input, Output, Step } from "./protocol.js" */
import { inBrowser } from "../platform.js";
import { retireWasm, wasm } from "./wasm.js";

/**
 * The options of one `createFetch`.
 *
 * @typedef {{ id: number, options: unknown }} Client
 */

/** Steps the Rust engine of one store, and routes its outputs to the calls, the store and the clock. */
export class Engine {
  #clock;
  #store;
  /** @type {InstanceType<import("./wasm.js").Bindings["Engine"]> | undefined} */
  #core;
  /** @type {WeakSet<Client>} */
  #opened = new WeakSet();
  /** @type {Map<number, Call>} */
  #calls = new Map();
  #awaited = 0;
  #lastId = 0;
  /** @type {FinalizationRegistry<number>} */
  #collected = new FinalizationRegistry((client) => this.step({ close: { client } }));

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
    return this.#awaited > 0;
  }

  nextId() {
    return ++this.#lastId;
  }

  /**
   * @param {unknown} options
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
   * @param {import("./protocol.js").Begin} begin
   */
  begin(call, client, begin) {
    if (!this.#opened.has(client)) this.#open(client);
    this.#calls.set(call.id, call);
    this.step({ begin }, call);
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
      this.step(asker === this.#core ? known : undefined, call);
    });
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
      this.#replace(cause, call ?? this.#calls.values().next().value);
    }
  }

  /**
   * Steps, and returns the outputs. A trap is thrown, and fails no call.
   *
   * @param {Input} input
   */
  ask(input) {
    try {
      return this.#advance(input);
    } catch (cause) {
      this.#replace(cause);
      throw cause;
    }
  }

  /** @param {Input} [input] */
  #advance(input) {
    this.#core ??= new (wasm().Engine)(this.#store !== undefined);
    /** @type {Step} */
    const { outputs, wakeAt } = this.#core.step(this.#clock.now(), this.#clock.wall(), input);
    for (const output of outputs) this.#route(output);
    this.#clock.setAlarm(wakeAt, this);
    return outputs;
  }

  /** @param {Client} client */
  #open(client) {
    const context = inBrowser ? "browser" : "process";
    const outputs = this.ask({ open: { client: client.id, options: client.options, context } });
    const invalid = outputs.find((output) => output.invalid)?.invalid;
    if (invalid) throw new TypeError(invalid.message);
    this.#opened.add(client);
  }

  /** @param {Output} output */
  #route(output) {
    if (output.swap) return this.stepWhen(this.#exchange(output.swap));
    const { call } = Object.values(output)[0];
    this.#calls.get(call)?.deliver(output);
    if (output.finish || output.invalid) this.#calls.delete(call);
  }

  /**
   * @param {Exchange} swap
   * @returns {Promise<Input>}
   */
  async #exchange({ exchange, key, expected, next, ttlMs }) {
    try {
      const { swapped, value, now } = await /** @type {Store} */ (this.#store).swap(key, expected, next, ttlMs);
      // A malformed answer is the store's fault, and must not pass for the engine's.
      if (typeof swapped === "boolean" && typeof (value ?? "") === "string" && Number.isFinite(now)) {
        return { swapped: { exchange, swapped, value: value ?? null, now } };
      }
    } catch {
      // The error can quote the store's address and password, so only the fact goes on.
    }
    return { storeFailed: { exchange } };
  }

  /**
   * Fails the culprit, and has the other calls begin again on a new engine.
   *
   * @param {unknown} cause
   * @param {Call} [culprit]
   */
  #replace(cause, culprit) {
    const calls = [...this.#calls.values()];
    retireWasm();
    this.#core = undefined;
    this.#opened = new WeakSet();
    this.#calls.clear();
    this.#clock.setAlarm(null, this);
    for (const call of calls) call.interrupt(call === culprit ? { fault: { cause } } : { restart: true });
  }
}
