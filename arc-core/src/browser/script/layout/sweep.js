// One sweep through a page's widths. The host resizes the page, and this says to what.

import { breakpointsOf } from "./breakpoints.js";
import { findClipped } from "./clipping.js";
import { Faults } from "./faults.js";
import { findUnreadable } from "./legibility.js";
import { findOverflow } from "./overflow.js";
import { findOverlaps } from "./overlaps.js";
import { recordOf } from "./records.js";
import { Start } from "./restore.js";
import { scenesOf } from "./scene.js";

/** @typedef {import("./findings.js").Finding} Finding */
/** @typedef {import("./faults.js").Fault} Fault */

/**
 * What the host is to do before the next measurement.
 * @typedef {object} Step
 * @property {number} width
 * @property {"nothing" | "frame" | "work"} wait `work` is all that the page's scripts start in answer.
 */

const [NARROWEST, WIDEST] = [320, 1440];
/** Between breakpoints a layout changes smoothly, and is tightest at the ends, so a few widths are enough. */
const COMMON = [375, 440, 520, 640, 768, 900, 1024, 1200];
const NEAR = 0.08;
/** How many more widths may be tried to find where the faults begin and end. */
const MAX_REFINEMENTS = 16;
const FINDERS = [findOverlaps, findClipped, findOverflow, findUnreadable];
const EVERY_CHANGE = { subtree: true, childList: true, attributes: true, characterData: true };

/** @param {number[]} breakpoints */
function planFor(breakpoints) {
  const sides = breakpoints
    .flatMap((step) => [step - 1, step])
    .filter((side) => side > NARROWEST && side < WIDEST);
  const gaps = COMMON.filter((width) => sides.every((side) => side > width || side < width * (1 - NEAR)));
  return [...sides, ...gaps];
}

export class Sweep {
  #faults = new Faults();
  #partial = false;
  /** Whether the page has changed its own content since the sweep began. */
  #scripted = false;
  #mutated = false;
  #restored = false;
  #observer = new MutationObserver(() => {
    this.#mutated = true;
  });
  /** The styles that hold between two breakpoints. @type {Map<number, WeakMap<Element, import("./boxes.js").Look>>} */
  #looks = new Map();
  #refinements = 0;
  /** @type {Step} */
  #step = { width: 0, wait: "nothing" };
  /** Once all widths are tried, the faults that the host has yet to name. @type {Fault[] | undefined} */
  #unnamed;
  /** @type {Fault[]} */
  #ranked = [];

  /**
   * @param {number[]} asked The only widths to report on, if there are any.
   * @param {number} home The width that the page has now.
   */
  constructor(asked, home) {
    const scenes = scenesOf(document, new WeakMap());
    this.asked = asked;
    this.roots = scenes.flatMap((scene) => scene.roots);
    this.breakpoints = breakpointsOf(this.roots);
    this.earlier = new Set(this.#animations());
    // The far end comes first, to learn whether scripts answer a resize. The two ends also show what is so by design.
    const widths = [
      ...new Set([NARROWEST, WIDEST, ...(asked.length > 0 ? asked : planFor(this.breakpoints.steps))]),
    ];
    this.waiting = widths.sort((a, b) => (home > 700 ? a - b : b - a));
    for (const root of this.roots) this.#observer.observe(root, EVERY_CHANGE);
    // Last, since only `end` undoes it.
    this.start = new Start(scenes);
  }

  /** Whether faults at this width are to be reported. @param {number} width */
  #counts = (width) => this.asked.length === 0 || this.asked.includes(width);

  #animations() {
    return this.roots.flatMap((root) => root.getAnimations());
  }

  /** Skips to the end of the transitions that a resize has started. */
  #finishAnimations() {
    for (const animation of this.#animations()) {
      const ends =
        Number.isFinite(animation.effect?.getComputedTiming().endTime) && animation.playbackRate !== 0;
      if (ends && animation.playState === "running" && !this.earlier.has(animation)) animation.finish();
    }
  }

  #noteMutations() {
    if (!this.#mutated && this.#observer.takeRecords().length === 0) return;
    [this.#scripted, this.#mutated] = [true, false];
    this.#looks.clear();
  }

  #measure() {
    this.#finishAnimations();
    const { steps, complete } = this.breakpoints;
    const stretch = steps.filter((step) => step <= innerWidth).length;
    const looks = this.#looks.get(stretch) ?? new WeakMap();
    if (complete) this.#looks.set(stretch, looks);
    return scenesOf(document, looks);
  }

  /** The middle of the widest gap at an end of a fault's range. */
  #refinement() {
    if (this.asked.length > 0 || this.#refinements++ >= MAX_REFINEMENTS) return undefined;
    const ranges = this.#faults
      .list(this.#counts)
      .flatMap((fault) => this.#faults.rangesOf(fault, this.#counts));
    const gaps = ranges.flatMap(({ from, to, below = from, above = to }) => [
      [below, from],
      [to, above],
    ]);
    const [low, high] = gaps.reduce((a, b) => (b[1] - b[0] > a[1] - a[0] ? b : a), [0, 0]);
    return high - low > 1 ? Math.round((low + high) / 2) : undefined;
  }

  /** Where the worst of the faults that have no name yet is at its worst. */
  #namingWidth() {
    if (!this.#unnamed) {
      this.#ranked = this.#faults.list(this.#counts);
      this.#unnamed = [...this.#ranked];
    }
    const seen = [...(this.#unnamed[0]?.seen ?? [])].filter(([width]) => this.#counts(width));
    return seen.sort(([a, one], [b, other]) => other.rank - one.rank || a - b)[0]?.[0];
  }

  /**
   * @param {boolean} late There is no time for more widths.
   * @returns {Step | null}
   */
  next(late = false) {
    const trying = !this.#unnamed && !late;
    this.#partial ||= late && !this.#unnamed && this.waiting.length > 0;
    const width = (trying ? (this.waiting[0] ?? this.#refinement()) : undefined) ?? this.#namingWidth();
    if (width === undefined) return null;
    // Scripts hear of a width only in a frame, and may answer just one narrow range.
    const mayAnswer = this.#scripted || document.scripts.length > 0 || this.#faults.tried.size === 0;
    this.#step = { width, wait: mayAnswer ? "frame" : "nothing" };
    return this.#step;
  }

  /** Asks for the same width again, after a longer wait. @param {Step["wait"]} wait */
  #again(wait) {
    this.#step = { ...this.#step, wait };
    return { faults: [], next: this.#step };
  }

  /**
   * Judges the page at the width that was asked for.
   * @param {boolean} working The page's scripts have not finished answering it.
   * @param {boolean} late
   */
  judge(working, late) {
    const { width, wait } = this.#step;
    this.#noteMutations();
    if (wait === "nothing" && (this.#scripted || innerWidth !== width)) return this.#again("frame");
    if (working && this.#faults.tried.size === 0) return this.#again("work");
    const scenes = this.#measure();
    const findings = scenes.flatMap((scene) =>
      FINDERS.flatMap((find) => [...find(scene)].filter((one) => !!one)),
    );
    // A script may be about to put it right.
    if (working && findings.length > 0) return this.#again("work");
    if (this.#unnamed) return { faults: this.#name(width, findings), next: this.next(late) };
    this.#partial ||= scenes.some((scene) => scene.partial);
    this.#faults.add(width, scenes, findings);
    this.waiting = this.waiting.filter((other) => other !== width);
    return { faults: [], next: this.next(late) };
  }

  /**
   * The faults that can be named at this width. They are found anew, since a script may have replaced their nodes.
   * @param {number} width
   * @param {Finding[]} findings
   */
  #name(width, findings) {
    const now = Faults.sightings(findings);
    const here = this.#unnamed?.filter((fault) => fault.seen.has(width)) ?? [];
    this.#unnamed = this.#unnamed?.filter((fault) => !here.includes(fault));
    return here.flatMap((fault) => {
      const earlier = fault.seen.get(width);
      const sighting = now.get(earlier?.key ?? "") ?? earlier;
      const ranges = this.#faults.rangesOf(fault, this.#counts).map(({ from, to }) => [from, to]);
      const rank = this.#ranked.indexOf(fault);
      return sighting ? [recordOf(sighting.worst, { rank, count: sighting.harmed.size, ranges })] : [];
    });
  }

  /** Call this at the page's first width. */
  restore() {
    this.#noteMutations();
    this.#finishAnimations();
    this.start.restore();
    this.#restored = true;
    return {
      widths: [...this.#faults.tried.keys()].filter(this.#counts).sort((a, b) => a - b),
      partial: this.#partial,
      disturbed: this.#scripted && this.start.differsFrom(this.#measure()),
      scripted: this.#scripted,
    };
  }

  /** A sweep that has failed or was cancelled ends here, as its last resize is on the way. */
  end() {
    this.#observer.disconnect();
    const restore = () => {
      this.#finishAnimations();
      this.start.restore();
    };
    if (!this.#restored) {
      restore();
      requestAnimationFrame(restore);
    }
    this.start.release();
  }
}
