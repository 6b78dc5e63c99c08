/** @import { Call } from "../call.js" */
/** @import { Store } from "../index.js" */
/** @import { Clock } from "./clock.js" */
/** @import { Core, Input, Output } from "./protocol.js" */
import { served } from "../outcome.js";
import { afterReads, inBrowser } from "../platform.js";
import { Calls } from "./calls.js";
import { exchangeWith } from "./exchange.js";
import { Load } from "./load.js";
import { retireWasm, wasm } from "./wasm.js";

/**
 * The options of one `createFetch`.
 *
 * @typedef {{ id: number, options: string }} Client
 */

/** Steps the Rust engine of one store, and routes its outputs to the calls, the store and the clock. */
export class Engine {
  #clock;
  #store;
  #load = new Load();
  /** @type {Core | undefined} */
  #core;
  /** @type {WeakSet<Client>} */
  #opened = new WeakSet();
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
      if (asker !== this.#core) this.step(undefined, call);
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
      // Any answer of a batch may be at fault. The new engine gets them one by one, and that shows which.
      this.#replace(cause, this.#unread.length > 0 ? undefined : (call ?? this.#calls.oldest));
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
    // Only those who share need a seed from `crypto`, which takes milliseconds to load.
    this.#core ??= this.#store ? new (wasm().Engine)(true) : new (wasm().Engine)(false, Math.random() * 2 ** 53);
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
    if (output.swap) return this.stepWhen(exchangeWith(/** @type {Store} */ (this.#store), output.swap));
    const { call } = Object.values(output)[0];
    if (call === undefined) this.#replies.push(output);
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
    this.#core = undefined;
    this.#unread = [];
    this.#opened = new WeakSet();
    this.#clock.setAlarm(Infinity, this);
    for (const call of calls) call.interrupt(call === culprit ? { fault: { cause } } : { restart: true });
  }
}
