#!/usr/bin/env node
// The executable of each command. It runs the command's bundle through V8's code cache, which saves parsing and
// compiling it. A cache belongs to one bundle and one engine, so a run that finds none leaves one, if it may.
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { Script } = require('node:vm');

const name = path.basename(__filename, '.cjs');
const bundle = path.join(__dirname, '../bundles', `${name}.js`);
// Bundles are ASCII, and open with a comment that holds their hash and the engine flags that suit them.
const source = fs.readFileSync(bundle, 'latin1');
const [hash, ...engineFlags] = source.slice(3, source.indexOf('\n')).split(' ');

// On one small file the flags save less than it costs to load the module that sets them.
const SMALL_BYTES = 64 * 1024;
const inputs = process.argv.filter((argument) => argument.endsWith('.ll') && fs.existsSync(argument));
const isSmall =
  inputs.length === 1 && fs.statSync(inputs[0]).size < SMALL_BYTES && process.env.LLGCN_EXTEND_CACHE !== 'tuned';
// The flags were measured on Node 20's engine. They are set first, because a cache is valid only under the same ones.
const isTuned = engineFlags.length > 0 && !isSmall && process.versions.v8.startsWith('11.');
if (isTuned) require('node:v8').setFlagsFromString(engineFlags.join(' '));
const engine = `${process.version}.${process.arch}${isTuned ? '.tuned' : ''}`;
const cache = path.join(__dirname, '../cache', `${name}.${hash}.${engine}`);

const cachedData = fs.existsSync(cache) ? fs.readFileSync(cache) : undefined;
const script = new Script(source, { filename: bundle, cachedData });

function saveCache(status) {
  // A run that did no work has compiled too little to be worth keeping.
  if (status !== 0 || process.argv.some((argument) => /^--?(h|help|version)$/.test(argument))) return;
  const temporary = `${cache}.${process.pid}`;
  try {
    fs.mkdirSync(path.dirname(cache), { recursive: true });
    fs.accessSync(path.dirname(cache), fs.constants.W_OK);
    fs.writeFileSync(temporary, script.createCachedData(), { flag: 'wx' });
    fs.renameSync(temporary, cache);
  } catch {
    // A read-only installation or a full disk only makes the next start slower.
    if (fs.existsSync(temporary)) fs.unlinkSync(temporary);
  }
}

if (!cachedData || process.env.LLGCN_EXTEND_CACHE) process.once('exit', saveCache);
script.runInThisContext()(require, { url: require('node:url').pathToFileURL(__filename).href });
