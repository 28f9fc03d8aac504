#!/usr/bin/env node
// The executable of each command. It runs the command's bundle through V8's code cache, which saves parsing and
// compiling it. A cache belongs to one bundle and one engine, so a run that finds none leaves one, if it may.
//
// Setting engine flags voids every cache that was made without them, Node's own too. So there is a plain and a tuned
// cache, and a worker that starts with the main thread sets the flags once Node has loaded in both.
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { Script } = require('node:vm');

/** The build fills this in from `tunings.js`. */
const TUNINGS = {};
const tuning = TUNINGS[parseInt(process.versions.node)];

const WORKER_ARGUMENT = '\0worker';
const SMALL_BYTES = 64 * 1024;
/** With this much, gcn-llc will want a second thread, which is ready sooner if it starts now. */
const THREADED_BYTES = 192 * 1024;
const LONG_BYTES = 2 * 1024 * 1024;

const name = path.basename(__filename, '.cjs');
const args = process.argv.slice(2);
const inputs = args.filter((argument) => argument.endsWith('.ll'));
const hasInput = (bytes) => inputs.some((input) => (bytes -= fs.existsSync(input) ? fs.statSync(input).size : 0) <= 0);
const isBuilding = Boolean(process.env.LLGCN_EXTEND_CACHE);
const isWorker = args[0] === WORKER_ARGUMENT;
/** For the worker that starts with the command: the flags that it adds to the usual ones. */
const addedFlags = isWorker ? args[1] : undefined;
const setFlags = (flags) => require('node:v8').setFlagsFromString(flags.join(' '));

/** Each thread reserves hundreds of megabytes of addresses, and the engine aborts if `ulimit -v` denies them. */
function usableCores() {
  const limits = fs.existsSync('/proc/self/limits') ? fs.readFileSync('/proc/self/limits', 'latin1') : '';
  if (isWorker || /^Max address space +\d/m.test(limits)) return 1;
  const cores = require('node:os').availableParallelism();
  return cores > 1 && tuning?.needsCore && !hasInput(LONG_BYTES) ? cores - 1 : cores;
}

function startEarlyWorker() {
  if (name !== 'gcn-llc' || !hasInput(THREADED_BYTES) || args.some((argument) => /^--?j/.test(argument))) return;
  const cores = usableCores();
  if (cores < 2) return;
  const flags = cores === 2 ? tuning?.[hasInput(LONG_BYTES) ? 'crowdedLong' : 'crowded'] : undefined;
  const { SHARE_ENV, Worker } = require('node:worker_threads');
  const options = { argv: [WORKER_ARGUMENT, flags?.join(' ') ?? ''], env: SHARE_ENV, stdout: true, stderr: true };
  // The command may turn out not to need it.
  return new Worker(__filename, options).on('error', () => {});
}
const earlyWorker = startEarlyWorker();

const bundle = path.join(__dirname, '../bundles', `${name}.js`);
// Bundles are ASCII, and open with a comment that holds their hash.
const source = fs.readFileSync(bundle, 'latin1');
const hash = source.slice(3, source.indexOf('\n'));
const plainCache = path.join(__dirname, '../cache', `${name}.${hash}.${process.version}.${process.arch}`);
const tunedCache = `${plainCache}.tuned`;

function mayWriteCache() {
  try {
    fs.mkdirSync(path.dirname(plainCache), { recursive: true });
    fs.accessSync(path.dirname(plainCache), fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

// A run with an early worker reads both caches, and only the main thread can write one. While either is wanted, the
// flags are left to the main thread.
const isEarlyWorker = addedFlags !== undefined;
const missingCache = (earlyWorker || isEarlyWorker) && [plainCache, tunedCache].find((file) => !fs.existsSync(file));
const wantedCache = missingCache && mayWriteCache() ? missingCache : undefined;

// gcn-lit always has workers, and they expect the flags.
const mayBeSmall = name !== 'gcn-lit' && process.env.LLGCN_EXTEND_CACHE !== 'tuned';
const isSmall = mayBeSmall && inputs.length === 1 && !hasInput(SMALL_BYTES);
const isTuned = tuning !== undefined && !isSmall && (!earlyWorker || wantedCache === tunedCache);
// Flags belong to the whole process.
const setsFlags = isTuned && (!isWorker || (isEarlyWorker && !wantedCache));
if (setsFlags) setFlags(tuning.usual);
const cache = isTuned ? tunedCache : plainCache;
const cachedData = fs.existsSync(cache) ? fs.readFileSync(cache) : undefined;

function saveCache(status, flagsAtStart) {
  if (tuning && isBuilding) setFlags(['--sparkplug']);
  // A worker sets the flags if another run has left a cache meanwhile.
  if (require('node:v8').cachedDataVersionTag() !== flagsAtStart) return;
  // A run that did no work has compiled too little to be worth keeping.
  if (status !== 0 || args.some((argument) => /^--?(h|help|version)$/.test(argument))) return;
  const temporary = `${cache}.${process.pid}`;
  try {
    fs.writeFileSync(temporary, script.createCachedData(), { flag: 'wx' });
    fs.renameSync(temporary, cache);
  } catch {
    // A full disk only makes the next start slower.
    fs.rmSync(temporary, { force: true });
  }
}

const leavesCache = (!cachedData || isBuilding) && mayWriteCache();
if (leavesCache && !isWorker) {
  const flagsAtStart = require('node:v8').cachedDataVersionTag();
  process.once('exit', (status) => saveCache(status, flagsAtStart));
}
const script = new Script(source, { filename: bundle, cachedData });
// A cache remembers which functions got baseline code, and each later run would compile those at their first call.
if (tuning && isBuilding) setFlags(['--no-sparkplug']);
if (tuning?.small && isSmall && !leavesCache) setFlags(tuning.small);
if (setsFlags && addedFlags) {
  setFlags([addedFlags]);
  // Once this thread ends, its core is free for the engine.
  process.once('exit', () => setFlags([...tuning.usual, '--parallel-scavenge']));
}
const url = require('node:url').pathToFileURL(__filename).href;
script.runInThisContext()(require, { url, usableCores, earlyWorker });
