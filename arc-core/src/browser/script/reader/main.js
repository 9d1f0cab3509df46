// The reader runs in an isolated world, where the page can neither see it nor change its built-ins.
// The host calls `entry`, and nothing else.

import { aimClick, confirmClick, reach } from "./aim.js";
import { takeSuspects } from "./clickable.js";
import { closedRoots } from "./dom.js";
import { checkFields, confirmChoice, plan, mismatches } from "./fields.js";
import { measure, scroll, scrollBack } from "./geometry.js";
import { attached, Refusal, unchanged } from "./handles.js";
import { read } from "./reading.js";
import { details, frameWithId } from "./records.js";

/** @typedef {import("./fields.js").Verb} Verb */

/** @type {(handle: number | null) => HTMLElement | null} */
const optional = (handle) => (handle === null ? null : unchanged(handle));

/** @type {Record<string, (...args: any[]) => unknown>} */
const calls = {
  read,
  details,
  title: () => document.title.slice(0, 1000),
  aimClick: (handle) => aimClick(unchanged(handle)),
  aimHover: (handle) => {
    const { point, scrolled } = reach(unchanged(handle));
    return { ...point, scrolled };
  },
  checkFields,
  mismatches,
  // Filling one field may change the row of the next, so only `checkFields` compares it.
  /** @type {(handle: number, text: string, verb: Verb) => unknown} */
  prepareField: (handle, text, verb) => plan(attached(handle).el, text, verb)(),
  confirm: () => {
    confirmChoice();
    confirmClick();
  },
  scroll: (handle, dx, dy) => scroll(optional(handle), dx, dy),
  measure: (handle, whole) => measure(optional(handle), whole),
  scrollBack,
};

export const entry = {
  takeSuspects,
  frameWithId,
  /** @param {ShadowRoot[]} roots */
  adopt(...roots) {
    for (const root of roots) closedRoots.set(root.host, root);
  },
  /**
   * One string crosses to the host much faster than the objects in it would.
   * @param {string} name
   * @param {unknown[]} args
   */
  call(name, args) {
    try {
      return JSON.stringify({ Ok: calls[name](...args) ?? null });
    } catch (thrown) {
      if (thrown instanceof Refusal) return JSON.stringify({ Err: thrown.reason });
      throw thrown;
    }
  },
};
