// The calls that the layout script adds to a reader.

import { inspectElement, unknownStyle } from "./element.js";
import { placeThroughFrame } from "./place.js";
import { Sweep } from "./sweep.js";

/** @type {Sweep | undefined} */
let sweep;

export const entry = {
  inspectElement,
  unknownStyle,
  placeThroughFrame,
  /** @type {(asked: number[], home: number) => unknown} */
  beginSweep(asked, home) {
    sweep = new Sweep(asked, home);
    return sweep.next();
  },
  /** @type {(working: boolean, late: boolean) => unknown} */
  continueSweep: (working, late) => sweep?.judge(working, late),
  restorePage: () => sweep?.restore(),
  endSweep() {
    sweep?.end();
    sweep = undefined;
  },
};
