// Loads one handler and runs its calls, one at a time. protocol.go is the other side.
// Messages use a private channel, so the standard streams are the handler's to print on.
/// <reference lib="es2024.string" />
"use strict";

const { AsyncLocalStorage } = require("node:async_hooks");
const fs = require("node:fs");
const Module = require("node:module");
const net = require("node:net");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { inspect } = require("node:util");
const vm = require("node:vm");

/** @typedef {{method: string, taskId?: string, maxOutput?: number, arguments?: unknown}} CallRequest */
/** @typedef {{fault?: string, message?: string, thrown?: object}} Outcome */
/** @typedef {{controller: AbortController}} Run The loading of the handler, or one call. */

// Keeps a message's header within what the other side reads, even if every character is escaped.
const MAX_MESSAGE = 8000;
const MAX_CODE = 200;

const [givenPath, mark, address] = process.argv.splice(2);
const handlerPath = fs.realpathSync(givenPath);
const folder = path.dirname(handlerPath) + path.sep;
const channel = /^\d+$/.test(address) ? new net.Socket({ fd: Number(address) }) : net.connect(address);
const print = process.stdout.write.bind(process.stdout);
const { parse, stringify } = JSON;
const defer = setImmediate;
const taggedInteger = new RegExp(`"${mark}(-?\\d+)"`, "g");

/** Tells which run a stray error comes from. @type {AsyncLocalStorage<Run>} */
const origin = new AsyncLocalStorage();
/** @type {((value: string | undefined) => void)[]} */
const awaitedSecrets = [];
/** @type {Run | undefined} */
let current;
/** @type {any} */
let exported;

/** @param {object} header @param {string} [data] */
function send(header, data = "") {
  channel.write(`${stringify(header)}\n${data}`);
}

/** Ends a run, once. @param {Run} run @param {Outcome} outcome @param {string} [data] */
function finish(run, outcome, data = "") {
  if (run !== current) return;
  current = undefined;
  print(`\n${mark}\n`);
  send({ type: "done", size: Buffer.byteLength(data), ...outcome, message: outcome.message?.slice(0, MAX_MESSAGE) }, data);
}

/** @param {any} error Whatever was thrown or reported. @returns {string} */
function describe(error) {
  if (typeof error === "string") return error;
  if (typeof error?.message !== "string" || !error.message) {
    return error instanceof Error ? error.name : inspect(error, { breakLength: Infinity });
  }
  // fetch says only "fetch failed", and keeps the reason in its cause.
  const cause = error.cause?.message;
  return typeof cause === "string" && !error.message.includes(cause) ? `${error.message}: ${cause}` : error.message;
}

/** Picks from an error what the other side judges it by. @param {any} error @returns {object} */
function particulars(error) {
  /** @param {unknown} value */
  const text = (value) => (typeof value === "string" || typeof value === "number" ? String(value).slice(0, MAX_CODE) : undefined);
  return { code: text(error?.code), retryAfter: text(error?.retryAfter), retryable: typeof error?.retryable === "boolean" ? error.retryable : undefined };
}

/** Keeps what JSON.stringify would refuse or empty. @param {string} _key @param {unknown} value */
function replacer(_key, value) {
  if (typeof value === "string") return value.toWellFormed();
  if (typeof value === "bigint") return mark + value;
  if (typeof value !== "object") return value;
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  if (value instanceof Error) return { ...value, name: value.name, message: describe(value) };
  return value;
}

/** @param {string} _key @param {unknown} value */
function reviver(_key, value) {
  return typeof value === "string" && value.startsWith(mark) ? BigInt(value.slice(mark.length)) : value;
}

/** @param {string} method @returns {Function | undefined} */
function functionFor(method) {
  const holders = [exported, exported?.default];
  const holder = holders.find((each) => each && Object.hasOwn(each, method) && typeof each[method] === "function");
  return holder ? holder[method].bind(holder) : [...holders, exported?.default?.default].find((each) => typeof each === "function");
}

/** @param {Run} run @param {CallRequest} request @returns {Promise<[Outcome, string?]>} */
async function call(run, { method, taskId, maxOutput, arguments: args = {} }) {
  const handler = functionFor(method);
  if (!handler) return [{ fault: "noExport" }];
  /** @param {number} percent @param {unknown} [message] */
  const progress = (percent, message) => {
    if (run !== current) return;
    const bounded = Math.min(100, Math.max(0, Number(percent) || 0));
    send({ type: "progress", percent: bounded, message: String(message ?? "").slice(0, MAX_MESSAGE) });
  };
  let value;
  try {
    // Node makes the signal on first use, which is costly, and most handlers never ask.
    value = await handler(args, { method, taskId, progress, get signal() { return run.controller.signal; } });
  } catch (error) {
    if (!run.controller.signal.aborted) logError(error);
    // A DOMException's numeric code is a relic, and means nothing to a caller.
    return [{ fault: "thrown", message: describe(error), thrown: error instanceof DOMException ? {} : particulars(error) }];
  }
  try {
    const data = (stringify(value, replacer) ?? "").replace(taggedInteger, "$1");
    return maxOutput && Buffer.byteLength(data) > maxOutput ? [{ fault: "tooLarge" }] : [{}, data];
  } catch (error) {
    return [{ fault: "notJSON", message: describe(error) }];
  }
}

/** Logs an error with its stack, less the frames of Node and of this script. @param {unknown} error */
function logError(error) {
  const stack = error instanceof Error ? error.stack : undefined;
  if (stack) print(`${stack.replace(/\n +at .*(?:node:|\[stdin\]).*/g, "")}\n`);
}

/** @param {(run: Run) => Promise<[Outcome, string?]>} work */
function begin(work) {
  const run = (current = { controller: new AbortController() });
  // One turn of the event loop lets a rejection that the run left behind count against it.
  origin.run(run, () => work(run).then(([outcome, data]) => defer(finish, run, outcome, data)));
}

/** Fails the run that caused the error, if it is still going, and never a later one. @param {unknown} error */
function onUncaught(error) {
  const run = origin.getStore() ?? current;
  send({ type: "spoiled" });
  print(`Unhandled: ${describe(error)}\n`);
  logError(error);
  if (run) finish(run, { fault: "uncaught", message: describe(error) });
}

// The next three functions also run on the thread of the module hooks, which has only the names given in HOOKS.

/** Whether a file is the tool's own JavaScript, whose syntax decides its module kind. @param {string} file */
function isOwn(file) {
  return file.startsWith(folder) && file.endsWith(".js") && !file.slice(folder.length).split(path.sep).includes("node_modules");
}

/** Reads code as UTF-8, or as the UTF-16 that its byte order mark says. @param {string} file */
function readCode(file) {
  const bytes = fs.readFileSync(file);
  return new TextDecoder(bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8").decode(bytes);
}

/** @param {string} file @returns {unknown} What keeps a file from being CommonJS, if anything does. */
function commonJSFault(file) {
  try {
    vm.compileFunction(readCode(file), ["exports", "require", "module", "__filename", "__dirname"], { filename: file });
    return undefined;
  } catch (error) {
    return error;
  }
}

const HOOKS = `
  import fs from "node:fs"; import path from "node:path"; import vm from "node:vm"; import { fileURLToPath } from "node:url";
  const folder = ${stringify(folder)};
  ${isOwn} ${readCode} ${commonJSFault}
  export async function resolve(specifier, context, next) {
    const found = await next(specifier, context);
    const file = found.url.startsWith("file:") ? fileURLToPath(found.url) : "";
    return isOwn(file) ? { ...found, format: commonJSFault(file) ? "module" : "commonjs" } : found;
  }
  export async function load(url, context, next) {
    const file = url.startsWith("file:") ? fileURLToPath(url) : "";
    return isOwn(file) && context.format === "module" ? { format: "module", source: readCode(file), shortCircuit: true } : next(url, context);
  }`;

/** Loads the handler by its syntax, whatever a package.json above it says. @returns {Promise<unknown>} */
async function importHandler() {
  const requireOwn = Module.createRequire(handlerPath);
  const standard = requireOwn.extensions[".js"];
  requireOwn.extensions[".js"] = (/** @type {any} */ module, file) =>
    isOwn(file) && !commonJSFault(file) ? module._compile(readCode(file), file, "commonjs") : standard(module, file);
  const fault = commonJSFault(handlerPath);
  if (!fault && !handlerPath.endsWith(".mjs")) return requireOwn(handlerPath);
  const source = readCode(handlerPath);
  if (fault && !/\b(?:import|export)\b/.test(source)) throw fault;
  Module.register(`data:text/javascript,${encodeURIComponent(HOOKS)}`);
  try {
    return await import(pathToFileURL(handlerPath).href);
  } catch (error) {
    if (error instanceof SyntaxError) error.stack = checkModule(source) + error.stack;
    throw error;
  }
}

/** Node tells the line of an ES module's syntax error only on its own standard error. @param {string} input */
function checkModule(input) {
  const { stderr } = require("node:child_process").spawnSync(process.execPath, ["--input-type=module", "--check"], { input, encoding: "utf8" });
  const line = /^\[stdin\]:(\d+)/m.exec(stderr)?.[1];
  return line ? `${handlerPath}:${line}\n` : "";
}

/** @returns {Promise<[Outcome]>} */
async function load() {
  try {
    exported = await importHandler();
    return [{}];
  } catch (error) {
    send({ type: "spoiled" });
    logError(error);
    const stack = error instanceof Error ? String(error.stack).replaceAll(pathToFileURL(folder).href, folder) : "";
    const place = stack.split(folder).map((rest) => /^[^\n:]+:\d+/.exec(rest)?.[0]).slice(1).find(Boolean);
    const kind = error instanceof Error ? `${error.name}: ` : "";
    return [{ fault: "load", message: (place ? `${place}: ` : "") + kind + describe(error) }];
  }
}

/** @param {string} line */
function receive(line) {
  const request = parse(line);
  if (request.type === "call") {
    begin((run) => call(run, request.tagged ? parse(line, reviver) : request));
  } else if (request.type === "secret") {
    awaitedSecrets.shift()?.(request.value);
  } else {
    const timedOut = request.code === "timeout";
    current?.controller.abort(new DOMException(timedOut ? "The call timed out." : "The call was cancelled.", timedOut ? "TimeoutError" : "AbortError"));
  }
}

/** @param {string} name @returns {Promise<string | undefined>} */
function getSecret(name) {
  send({ type: "secret", message: String(name).slice(0, MAX_CODE) });
  return new Promise((resolve) => awaitedSecrets.push(resolve));
}

// Node gives these to a script on standard input; a handler must see only its own.
for (const name of ["require", "module", "exports", "__filename", "__dirname"]) Reflect.deleteProperty(globalThis, name);
Object.assign(globalThis, { openclaw: { secrets: { get: getSecret } } });
// Blocking writes keep the log in order, and lose none of it to process.exit.
for (const stream of [process.stdout, process.stderr]) Reflect.get(stream, "_handle")?.setBlocking(true);
process.on("uncaughtException", onUncaught).on("unhandledRejection", onUncaught);

let partial = "";
channel.setEncoding("utf8").on("close", () => process.exit());
channel.on("data", (/** @type {string} */ chunk) => {
  const lines = chunk.split("\n");
  lines[0] = partial + lines[0];
  partial = lines.pop() ?? "";
  lines.forEach(receive);
});
begin(load);
