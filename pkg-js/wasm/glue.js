// Written by scripts/build-wasm. Do not edit.
// @ts-nocheck
export function instantiate(module, queueMicrotask) {

            let wasm_bindgen = (function(exports) {
            let script_src;
            if (typeof document !== 'undefined' && document.currentScript !== null) {
                script_src = new URL(document.currentScript.src, location.href).toString();
            }
            
/**
 * One store's engine, and the inputs of its next step.
 */
class Engine {
__destroy_into_raw() {
                const ptr = this.__wbg_ptr;
this.__wbg_ptr = 0;
EngineFinalization.unregister(this);
return ptr;
            }
            free() {
                const ptr = this.__destroy_into_raw();
                wasm.__wbg_engine_free(ptr, 0);
            }
            /**
 * @param {number} call
 * @param {number} status
 * @param {string} headers
 * @param {boolean} redirected
 */
answered(call, status, headers, redirected) {
const val2 = +call;
const val3 = +status;
const val4 = +redirected;
const ptr0 = passStringToWasm0(headers, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
const len0 = WASM_VECTOR_LEN;
wasm.engine_answered(this.__wbg_ptr, val2, val3, ptr0, len0, val4);
}
/**
 * @param {number} call
 * @param {number} client
 * @param {string} method
 * @param {string} url
 * @param {string} headers
 * @param {string | null | undefined} options
 * @param {boolean} one_shot
 * @param {boolean} listen
 */
begin(call, client, method, url, headers, options, one_shot, listen) {
const val5 = +call;
const val6 = +client;
const val7 = +one_shot;
const val8 = +listen;
let ptr0, len0, ptr1, len1, ptr2, len2, ptr3, len3;
try {
ptr0 = passStringToWasm0(method, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
len0 = WASM_VECTOR_LEN;
ptr1 = passStringToWasm0(url, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
len1 = WASM_VECTOR_LEN;
ptr2 = passStringToWasm0(headers, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
len2 = WASM_VECTOR_LEN;
ptr3 = isLikeNone(options) ? 0 : passStringToWasm0(options, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
len3 = WASM_VECTOR_LEN;
} catch (e) {
if (ptr3) { wasm.__wbindgen_free(ptr3, len3 * 1, 1); }
if (ptr2) { wasm.__wbindgen_free(ptr2, len2 * 1, 1); }
if (ptr1) { wasm.__wbindgen_free(ptr1, len1 * 1, 1); }
if (ptr0) { wasm.__wbindgen_free(ptr0, len0 * 1, 1); }
throw e;
}
wasm.engine_begin(this.__wbg_ptr, val5, val6, ptr0, len0, ptr1, len1, ptr2, len2, ptr3, len3, val7, val8);
}
/**
 * @param {number} call
 */
cancel(call) {
wasm.engine_cancel(this.__wbg_ptr, call);
}
/**
 * @param {number} client
 */
close(client) {
wasm.engine_close(this.__wbg_ptr, client);
}
/**
 * @param {number} call
 * @param {string} error
 * @param {boolean} redirected
 */
failed(call, error, redirected) {
const val2 = +call;
const val3 = +redirected;
const ptr0 = passStringToWasm0(error, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
const len0 = WASM_VECTOR_LEN;
wasm.engine_failed(this.__wbg_ptr, val2, ptr0, len0, val3);
}
limits() {
wasm.engine_limits(this.__wbg_ptr);
}
/**
 * @param {boolean} shared
 * @param {number | null} [seed]
 */
constructor(shared, seed) {
const ret = wasm.engine_new(shared, !isLikeNone(seed), isLikeNone(seed) ? 0 : seed);
this.__wbg_ptr = ret;
EngineFinalization.register(this, this.__wbg_ptr, this);
return this;
}
/**
 * @param {number} client
 * @param {string} options
 * @param {boolean} in_browser
 */
open(client, options, in_browser) {
const val2 = +client;
const val3 = +in_browser;
const ptr0 = passStringToWasm0(options, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
const len0 = WASM_VECTOR_LEN;
wasm.engine_open(this.__wbg_ptr, val2, ptr0, len0, val3);
}
peerLost() {
wasm.engine_peerLost(this.__wbg_ptr);
}
/**
 * @param {number} call
 * @param {string} body
 */
requestBody(call, body) {
const val2 = +call;
const ptr0 = passStringToWasm0(body, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
const len0 = WASM_VECTOR_LEN;
wasm.engine_requestBody(this.__wbg_ptr, val2, ptr0, len0);
}
reset() {
wasm.engine_reset(this.__wbg_ptr);
}
/**
 * @param {number} call
 * @param {string} body
 */
responseBody(call, body) {
const val2 = +call;
const ptr0 = passStringToWasm0(body, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
const len0 = WASM_VECTOR_LEN;
wasm.engine_responseBody(this.__wbg_ptr, val2, ptr0, len0);
}
/**
 * Returns `wakeAt`. Here, as for `timeoutMs`, infinity stands for null.
 * @param {number} now
 * @param {number} wall
 * @param {any} host
 * @returns {number}
 */
step(now, wall, host) {
const ret = wasm.engine_step(this.__wbg_ptr, now, wall, host);
return ret;
}
/**
 * @param {number} exchange
 */
storeFailed(exchange) {
wasm.engine_storeFailed(this.__wbg_ptr, exchange);
}
/**
 * Adds to the list of the next `limits`.
 * @param {string} key
 * @param {string} value
 * @param {number} now
 */
stored(key, value, now) {
const val3 = +now;
let ptr0, len0, ptr1, len1;
try {
ptr0 = passStringToWasm0(key, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
len0 = WASM_VECTOR_LEN;
ptr1 = passStringToWasm0(value, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
len1 = WASM_VECTOR_LEN;
} catch (e) {
if (ptr1) { wasm.__wbindgen_free(ptr1, len1 * 1, 1); }
if (ptr0) { wasm.__wbindgen_free(ptr0, len0 * 1, 1); }
throw e;
}
wasm.engine_stored(this.__wbg_ptr, ptr0, len0, ptr1, len1, val3);
}
/**
 * @param {number} exchange
 * @param {boolean} swapped
 * @param {string | null} [value]
 * @param {number | null} [now]
 */
swapped(exchange, swapped, value, now) {
const val2 = +exchange;
const val3 = +swapped;
const val4 = +(isLikeNone(now) ? 0 : now);
var ptr0 = isLikeNone(value) ? 0 : passStringToWasm0(value, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
var len0 = WASM_VECTOR_LEN;
wasm.engine_swapped(this.__wbg_ptr, val2, val3, ptr0, len0, !isLikeNone(now), val4);
}
}
if (Symbol.dispose) Engine.prototype[Symbol.dispose] = Engine.prototype.free;
exports.Engine = Engine;

/**
 * Judges one attempt, given as JSON. Bad input is a `TypeError`.
 * @param {string} input
 * @returns {any}
 */
function explain(input) {
const ptr0 = passStringToWasm0(input, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
const len0 = WASM_VECTOR_LEN;
const ret = wasm.explain(ptr0, len0);
if (ret[2]) {
throw takeFromExternrefTable0(ret[1]);
}
return takeFromExternrefTable0(ret[0]);
}
exports.explain = explain;

/**
 * The `Hop` that `response` asks for, or undefined if it is no redirect.
 * @param {Response} response
 * @param {string} method
 * @returns {any}
 */
function nextHop(response, method) {
const ptr0 = passStringToWasm0(method, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
const len0 = WASM_VECTOR_LEN;
const ret = wasm.nextHop(response, ptr0, len0);
if (ret[2]) {
throw takeFromExternrefTable0(ret[1]);
}
return takeFromExternrefTable0(ret[0]);
}
exports.nextHop = nextHop;

/**
 * Reads until `max_bytes` have come, or the stream ends, fails or is cancelled. Returns them if `want_text`.
 * @param {ReadableStreamDefaultReader} reader
 * @param {number} max_bytes
 * @param {boolean} want_text
 * @returns {Promise<string>}
 */
function readPrefix(reader, max_bytes, want_text) {
const ret = wasm.readPrefix(reader, max_bytes, want_text);
return ret;
}
exports.readPrefix = readPrefix;
function __wbg_get_imports() {
            const import0 = {
            __proto__: null,
        w32: function(arg0, arg1) {
const ret = Error(getStringFromWasm0(arg0, arg1));
return ret;
},
w4: function(arg0) {
const ret = typeof(arg0) === 'function';
return ret;
},
w3: function(arg0) {
const ret = arg0 === undefined;
return ret;
},
w9: function(arg0, arg1) {
throw new Error(getStringFromWasm0(arg0, arg1));
},
w13: function(arg0) {
arg0._wbg_cb_unref();
},
w33: function() { return handleError(function (arg0, arg1, arg2) {
const ret = arg0.call(arg1, arg2);
return ret;
}, arguments); },
w10: function() { return handleError(function (arg0, arg1) {
globalThis.crypto.getRandomValues(getArrayU8FromWasm0(arg0, arg1));
}, arguments); },
w42: function() { return handleError(function (arg0, arg1, arg2, arg3) {
const ret = arg1.get(getStringFromWasm0(arg2, arg3));
var ptr1 = isLikeNone(ret) ? 0 : passStringToWasm0(ret, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
var len1 = WASM_VECTOR_LEN;
getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 1, len1, true);
getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 0, ptr1, true);
}, arguments); },
w20: function(arg0) {
const ret = arg0.value;
return ret;
},
w26: function(arg0) {
const ret = arg0.headers;
return ret;
},
w28: function(arg0) {
const ret = ArrayBuffer.isView(arg0);
return ret;
},
w29: function(arg0) {
const ret = arg0.length;
return ret;
},
w37: function() {
const ret = new Object();
return ret;
},
w39: function() {
const ret = new Array();
return ret;
},
w41: function(arg0, arg1) {
const ret = new TypeError(getStringFromWasm0(arg0, arg1));
return ret;
},
w21: function(arg0, arg1) {
try {
var state0 = {a: arg0, b: arg1};
var cb0 = (arg0, arg1) => {
const a = state0.a;
state0.a = 0;
try {
return w0(a, state0.b, arg0, arg1);
} finally {
state0.a = a;
}
};
const ret = new Promise(cb0);
return ret;
} finally {
state0.a = 0;
}
},
w24: function(arg0, arg1) {
arg0.onOutput(arg1);
},
w30: function(arg0, arg1, arg2, arg3, arg4) {
arg0.onSend(arg1, arg2 >>> 0, arg3, arg4 !== 0);
},
w23: function(arg0, arg1, arg2, arg3, arg4, arg5, arg6) {
arg0.onServed(arg1, arg2 >>> 0, arg3, arg4, arg5 === 0 ? undefined : getStringFromWasm0(arg5, arg6));
},
w8: function(arg0, arg1, arg2) {
Uint8Array.prototype.set.call(getArrayU8FromWasm0(arg0, arg1), arg2);
},
w11: function(arg0) {
const ret = arg0.queueMicrotask;
return ret;
},
w12: function(arg0) {
queueMicrotask(arg0);
},
w34: function(arg0) {
const ret = arg0.read();
return ret;
},
w27: function(arg0) {
const ret = Promise.resolve(arg0);
return ret;
},
w40: function(arg0, arg1, arg2) {
arg0[arg1 >>> 0] = arg2;
},
w38: function(arg0, arg1, arg2) {
arg0[arg1] = arg2;
},
w5: function() {
const ret = typeof global === 'undefined' ? undefined : global;
return isLikeNone(ret) ? 0 : addToExternrefTable0(ret);
},
w2: function() {
const ret = typeof globalThis === 'undefined' ? undefined : globalThis;
return isLikeNone(ret) ? 0 : addToExternrefTable0(ret);
},
w7: function() {
const ret = typeof self === 'undefined' ? undefined : self;
return isLikeNone(ret) ? 0 : addToExternrefTable0(ret);
},
w6: function() {
const ret = typeof window === 'undefined' ? undefined : window;
return isLikeNone(ret) ? 0 : addToExternrefTable0(ret);
},
w31: function(arg0) {
const ret = arg0.status;
return ret;
},
w22: function(arg0, arg1, arg2) {
const ret = arg0.subarray(arg1 >>> 0, arg2 >>> 0);
return ret;
},
w35: function(arg0, arg1, arg2) {
const ret = arg0.then(arg1, arg2);
return ret;
},
w36: function(arg0, arg1) {
const ret = arg0.then(arg1);
return ret;
},
w14: function(arg0, arg1) {
// Cast intrinsic for `Closure(Closure { owned: true, function: Function { arguments: [Externref], shim_idx: 63, ret: Result(Unit), inner_ret: Some(Result(Unit)) }, mutable: true }) -> Externref`.
const ret = makeMutClosure(arg0, arg1, w1);
return ret;
},
w15: function(arg0) {
// Cast intrinsic for `F64 -> Externref`.
const ret = arg0;
return ret;
},
w16: function(arg0) {
// Cast intrinsic for `I64 -> Externref`.
const ret = arg0;
return ret;
},
w17: function(arg0, arg1) {
// Cast intrinsic for `Ref(String) -> Externref`.
const ret = getStringFromWasm0(arg0, arg1);
return ret;
},
w18: function(arg0, arg1) {
let deferred0_0;
let deferred0_1;
try {
deferred0_0 = arg0;
deferred0_1 = arg1;
// Cast intrinsic for `String -> Externref`.
const ret = getStringFromWasm0(arg0, arg1);
return ret;
} finally {
wasm.__wbindgen_free(deferred0_0, deferred0_1, 1);
}
},
w19: function(arg0) {
// Cast intrinsic for `U64 -> Externref`.
const ret = BigInt.asUintN(64, arg0);
return ret;
},
w25: function() {
const table = wasm.w47;
table.set(0, undefined);
table.set(1024, undefined);
table.set(1025, null);
table.set(1026, true);
table.set(1027, false);
},
};
        return {
            __proto__: null,
            "./js_bg.js": import0,
        };
}

function w1(arg0, arg1, arg2) {
const ret = wasm.w1(arg0, arg1, arg2);
if (ret[1]) {
throw takeFromExternrefTable0(ret[0]);
}
}

function w0(arg0, arg1, arg2, arg3) {
wasm.w0(arg0, arg1, arg2, arg3);
}

const EngineFinalization = (typeof FinalizationRegistry === 'undefined')
? { register: () => {}, unregister: () => {} }
: new FinalizationRegistry(ptr => wasm.__wbg_engine_free(ptr, 1));

function addToExternrefTable0(obj) {
                    const idx = wasm.w45();
                    wasm.w47.set(idx, obj);
                    return idx;
                }

const CLOSURE_DTORS = (typeof FinalizationRegistry === 'undefined')
                        ? { register: () => {}, unregister: () => {} }
                        : new FinalizationRegistry(state => wasm.w43(state.a, state.b));

function getArrayU8FromWasm0(ptr, len) {
                    ptr = ptr >>> 0;
                    return getUint8ArrayMemory0().subarray(ptr / 1, ptr / 1 + len);
                }

let cachedDataViewMemory0 = null;
                function getDataViewMemory0() {
                    if (cachedDataViewMemory0 === null || cachedDataViewMemory0.buffer.detached === true || (cachedDataViewMemory0.buffer.detached === undefined && cachedDataViewMemory0.buffer !== wasm.memory.buffer)) {
                        cachedDataViewMemory0 = new DataView(wasm.memory.buffer);
                    }
                    return cachedDataViewMemory0;
                }

function getStringFromWasm0(ptr, len) {
                    ptr = ptr >>> 0;
                    if (len <= 12) {
                        const mem = getUint8ArrayMemory0();
                        const end = ptr + len;
                        let str = '';
                        let i = ptr;
                        for (; i + 4 <= end; i += 4) {
                            const a = mem[i], b = mem[i + 1], c = mem[i + 2], d = mem[i + 3];
                            if ((a | b | c | d) > 0x7F) break;
                            str += String.fromCharCode(a, b, c, d);
                        }
                        for (; i < end; i++) {
                            if (mem[i] > 0x7F) break;
                            str += String.fromCharCode(mem[i]);
                        }
                        if (i === end) return str;
                    }
                    return decodeText(getUint8ArrayMemory0().subarray(ptr, ptr + len));
                }

let cachedUint8ArrayMemory0 = null;
                function getUint8ArrayMemory0() {
                    if (cachedUint8ArrayMemory0 === null || cachedUint8ArrayMemory0.byteLength === 0) {
                        cachedUint8ArrayMemory0 = new Uint8Array(wasm.memory.buffer);
                    }
                    return cachedUint8ArrayMemory0;
                }

function handleError(f, args) {
                            try {
                                return f.apply(this, args);
                            } catch (e) {
                                const idx = addToExternrefTable0(e);
                                wasm.__wbindgen_exn_store(idx);
                                return null;
                            }
                        }

function isLikeNone(x) {
                return x === undefined || x === null;
            }

function makeMutClosure(arg0, arg1, f) {
                    const state = { a: arg0, b: arg1, cnt: 1 };
                    const real = (...args) => {
                        
                        // First up with a closure we increment the internal reference
                        // count. This ensures that the Rust closure environment won't
                        // be deallocated while we're invoking it.
                        state.cnt++;
                        const a = state.a;
                        state.a = 0;
                        try {
                            return f(a, state.b, ...args);
                        } finally {
                            state.a = a;
                            real._wbg_cb_unref();
                        }
                    };
                    real._wbg_cb_unref = () => {
                        if (--state.cnt === 0) {
                            wasm.w43(state.a, state.b);
                            state.a = 0;
                            CLOSURE_DTORS.unregister(state);
                        }
                    };
                    CLOSURE_DTORS.register(real, state, state);
                    return real;
                }

function passStringToWasm0(arg, malloc, realloc) {
                    if (realloc === undefined) {
                    const buf = cachedTextEncoder.encode(arg);
                    const ptr = malloc(buf.length, 1) >>> 0;
                    getUint8ArrayMemory0().subarray(ptr, ptr + buf.length).set(buf);
                    WASM_VECTOR_LEN = buf.length;
                    return ptr;
                }

                let len = arg.length;
                let ptr = malloc(len, 1) >>> 0;

                const mem = getUint8ArrayMemory0();

                let offset = len > 40 && cachedTextEncoder.encodeInto(arg, mem.subarray(ptr, ptr + len)).read === len ? len : 0;

                for (; offset < len; offset++) {
                    const code = arg.charCodeAt(offset);
                    if (code > 0x7F) break;
                    mem[ptr + offset] = code;
                }
            if (offset !== len) {
                        if (offset !== 0) {
                            arg = arg.slice(offset);
                        }
                        ptr = realloc(ptr, len, len = offset + arg.length * 3, 1) >>> 0;
                        const view = getUint8ArrayMemory0().subarray(ptr + offset, ptr + len);
                        const ret = cachedTextEncoder.encodeInto(arg, view);
                        
                        offset += ret.written;
                        ptr = realloc(ptr, len, offset, 1) >>> 0;
                    }

                    WASM_VECTOR_LEN = offset;
                    return ptr;
                }

function takeFromExternrefTable0(idx) {
                    const value = wasm.w47.get(idx);
                    wasm.w44(idx);
                    return value;
                }

let cachedTextDecoder = new TextDecoder('utf-8', { ignoreBOM: true });
cachedTextDecoder.decode();
                        function decodeText(bytes) {
                            return cachedTextDecoder.decode(bytes);
                        }

const cachedTextEncoder = new TextEncoder();

                        if (!('encodeInto' in cachedTextEncoder)) {
                            cachedTextEncoder.encodeInto = function (arg, view) {
                const buf = cachedTextEncoder.encode(arg);
                view.set(buf);
                return {
                    read: arg.length,
                    written: buf.length
                };
            };
                        }

let WASM_VECTOR_LEN = 0;

let wasmModule, wasmInstance, wasm;
            function __wbg_finalize_init(instance, module) {
                wasmInstance = instance;
                wasm = instance.exports;
                wasmModule = module;
                cachedDataViewMemory0 = null;
cachedUint8ArrayMemory0 = null;
wasm.__wbindgen_start();
return wasm;
            }

            async function __wbg_load(module, imports) {
                if (typeof Response === 'function' && module instanceof Response) {
                    if (!module.ok) {
                        throw new Error(`failed to fetch Wasm: ${module.status} ${module.statusText} fetching '${module.url}'`);
                    }

                    if (typeof WebAssembly.instantiateStreaming === 'function') {
                        try {
                            return await WebAssembly.instantiateStreaming(module, imports);
                        } catch (e) {
                            const validResponse = expectedResponseType(module.type);

                            if (validResponse && module.headers.get('Content-Type') !== 'application/wasm') {
                                console.warn("`WebAssembly.instantiateStreaming` failed because your server does not serve Wasm with `application/wasm` MIME type. Falling back to `WebAssembly.instantiate` which is slower. Original error:\n", e);

                            } else { throw e; }
                        }
                    }

                    const bytes = await module.arrayBuffer();
                    return await WebAssembly.instantiate(bytes, imports);
                } else {
                    const instance = await WebAssembly.instantiate(module, imports);

                    if (instance instanceof WebAssembly.Instance) {
                        return { instance, module };
                    } else {
                        return instance;
                    }
                }

                function expectedResponseType(type) {
                    switch (type) {
                        case 'basic': case 'cors': case 'default': return true;
                    }
                    return false;
                }
            }

            function initSync(module) {
                if (wasm !== undefined) return wasm;

                
                if (module !== undefined) {
                    if (Object.getPrototypeOf(module) === Object.prototype) {
                        ({module} = module)
                    } else {
                        console.warn('using deprecated parameters for `initSync()`; pass a single object instead')
                    }
                }

                const imports = __wbg_get_imports();
                if (!(module instanceof WebAssembly.Module)) {
                    module = new WebAssembly.Module(module);
                }
                const instance = new WebAssembly.Instance(module, imports);
                return __wbg_finalize_init(instance, module);
            }

            let __wbg_init_promise;
            async function __wbg_init(module_or_path) {
                if (wasm !== undefined) return wasm;
                if (__wbg_init_promise === undefined) {
                    __wbg_init_promise = __wbg_init_once(module_or_path);
                    __wbg_init_promise.catch(() => { __wbg_init_promise = undefined; });
                }
                return __wbg_init_promise;
            }

            async function __wbg_init_once(module_or_path) {
                
                if (module_or_path !== undefined) {
                    if (Object.getPrototypeOf(module_or_path) === Object.prototype) {
                        ({module_or_path} = module_or_path)
                    } else {
                        console.warn('using deprecated parameters for the initialization function; pass a single object instead')
                    }
                }

                
                const imports = __wbg_get_imports();

                if (typeof module_or_path === 'string' || (typeof Request === 'function' && module_or_path instanceof Request) || (typeof URL === 'function' && module_or_path instanceof URL)) {
                    module_or_path = fetch(module_or_path);
                }

                const { instance, module } = await __wbg_load(await module_or_path, imports);

                return __wbg_finalize_init(instance, module);
            }
            
                return Object.assign(__wbg_init, { initSync }, exports);
                })({ __proto__: null });
                
wasm_bindgen.initSync({ module });
return wasm_bindgen;
}
