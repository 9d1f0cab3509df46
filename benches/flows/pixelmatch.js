// Usage: node pixelmatch.js FIRST.png SECOND.png
//
// Prints the median milliseconds of a warm comparison, with and without decoding, and the pixels that differ.

import { readFileSync } from "node:fs";
import pixelmatch from "pixelmatch";
import { PNG } from "pngjs";

const ROUNDS = 21;
const files = process.argv.slice(2).map((file) => readFileSync(file));
const [whole, alone] = [[], []];
let pixels = 0;
for (let round = 0; round < ROUNDS; round++) {
  const start = performance.now();
  const [a, b] = files.map((file) => PNG.sync.read(file));
  const decoded = performance.now();
  pixels = pixelmatch(a.data, b.data, undefined, a.width, a.height);
  whole.push(performance.now() - start);
  alone.push(performance.now() - decoded);
}
const median = (times) => times.sort((a, b) => a - b)[ROUNDS >> 1];
console.log(median(whole), median(alone), pixels);
