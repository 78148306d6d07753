// Usage: node compare.mjs MODULE.wasm NATIVE.raw
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

// Back ends round differently, with and without fused multiply-add.
const LIMIT_DB = -90;

const [modulePath, nativePath] = process.argv.slice(2);
// With no imports to give it, a module that needs anything from its host fails to load.
const { exports } = (await WebAssembly.instantiate(readFileSync(modulePath), {})).instance;
const [start, count] = [exports.samples(), exports.sample_count()];
const wasm = new Float32Array(exports.memory.buffer, start, count);
const native = new Float32Array(new Uint8Array(readFileSync(nativePath)).buffer);
assert.equal(wasm.length, native.length);

const level = (samples) => 10 * Math.log10(samples.reduce((sum, x) => sum + x * x, 0) / count);
const error = level(wasm.map((x, n) => x - native[n])) - level(native);
console.log(`${count} samples at ${level(native).toFixed(1)} dBFS, error ${error.toFixed(1)} dB`);
assert.ok(level(native) > -50, "the native render is silent");
assert.ok(error < LIMIT_DB, `the error is over ${LIMIT_DB} dB`);
