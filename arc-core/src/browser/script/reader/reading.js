// Reads the page for the host, which masks, matches, cuts and words what it gets.

import { Baseline, narrowed } from "./baseline.js";
import { suspects } from "./clickable.js";
import { forgetLookups, releaseAll, unchanged } from "./handles.js";
import { modalRoots, openModal } from "./modal.js";
import { outline } from "./outline.js";
import { forgetReadings, idOf, Reading, records } from "./records.js";
import { roleOf } from "./roles.js";
import { noteRepeats } from "./rows.js";
import { Walk } from "./walk.js";

/** @typedef {import("./items.js").Item} Item */
/**
 * @typedef {object} Request
 * @property {number | null} limit Read only the viewport and about this many tokens from the top.
 * @property {number | null} within Read only the element with this handle.
 * @property {boolean} compare Also give the baseline.
 * @property {boolean} remember Make this the baseline.
 * @property {boolean} again The last reading is being made again, now that closed roots are open.
 * @property {boolean} fresh Every earlier handle has ended.
 * @property {boolean} kept Its items may be asked about after later readings.
 * @property {boolean} aside The page is at a size that the agent has not seen, so the baseline learns nothing.
 * @property {boolean} wrappers
 * @property {boolean} boxes
 */

/** Only the host can count tokens, and a line may have this many times its least. */
const MAX_UNDERCOUNT = 8;
/** A page with more tokens than this is worth following between two searches. */
const LONG_PAGE = 10_000;

/** @type {Baseline | undefined} */
let baseline;
/** The last whole reading of a long page, in which a description was sought. @type {Baseline | undefined} */
let searched;
/** What the last reading was compared with. @type {Item[] | undefined} */
let previous;

/**
 * @param {Request} request
 * @param {Element[]} roots
 * @param {Element | undefined} modal
 */
function walkPage({ limit, compare, remember, again, aside, boxes }, roots, modal) {
  const sameLayer = baseline?.modal === modal;
  const before = compare && sameLayer ? (again ? previous : baseline?.items) : undefined;
  const reused = before && !again && baseline?.invalidate() ? baseline : undefined;
  const next = reused ?? new Baseline();
  const walk = new Walk(next, before || limit === null ? Number.POSITIVE_INFINITY : limit, boxes);
  const items = walk.items(roots);
  const long = !!reused || walk.skipped > 0 || (limit !== null && walk.tokens > limit);
  if (remember) {
    if (!reused) baseline?.close();
    baseline = Object.assign(next, { items, modal });
    if (long) baseline.watch();
    previous = before;
  } else if (walk.skipped === 0 && !boxes && !aside && sameLayer) baseline?.complete(next);
  return { walk, items, before, long };
}

/**
 * Reads the whole page, less what cannot have changed since it was last searched.
 * @param {Request} request
 * @param {Element[]} roots
 * @param {Element | undefined} modal
 */
function walkForSearch({ again }, roots, modal) {
  const reused = !again && searched?.modal === modal && searched?.invalidate() ? searched : undefined;
  const next = reused ?? new Baseline();
  const walk = new Walk(next, Number.POSITIVE_INFINITY, false);
  const items = walk.items(roots);
  const isWhole = walk.skipped === 0;
  if (isWhole && baseline?.modal === modal) baseline?.complete(next);
  if (!reused || !isWhole) searched?.close();
  searched = isWhole && (reused || walk.tokens > LONG_PAGE) ? Object.assign(next, { modal }) : undefined;
  searched?.watch();
  return { walk, items, before: undefined, long: false };
}

/**
 * @param {Element} part
 * @param {boolean} boxes
 */
function walkPart(part, boxes) {
  const walk = new Walk(new Baseline(), Number.POSITIVE_INFINITY, boxes);
  return { walk, items: walk.items([part]), before: undefined, long: false };
}

/** @param {Request} request */
export function read(request) {
  const { limit, within, boxes } = request;
  if (request.fresh) {
    releaseAll();
    forgetReadings();
  }
  forgetLookups();
  const modal = openModal();
  const roots = modal ? modalRoots(modal) : [document.documentElement].filter(Boolean);
  const part = within === null ? undefined : unchanged(within);
  // What lies under a heading is beside it in the document.
  const heading = part && roleOf(part) === "heading" ? part : undefined;
  const walkWhole = request.wrappers && !request.remember ? walkForSearch : walkPage;
  const { walk, items, before, long } =
    part && !heading ? walkPart(part, boxes) : walkWhole(request, roots, modal);
  noteRepeats(items);
  const isNarrowed = !!before && long;
  const [old, now] = isNarrowed ? narrowed(before, items) : [before, items];
  const mayOverflow = limit !== null && !isNarrowed && walk.tokens * MAX_UNDERCOUNT > limit;
  const reading = new Reading(request);
  return {
    title: document.title.slice(0, 2000),
    firstKey: reading.firstKey,
    nodes: reading.add(now),
    outline: mayOverflow ? reading.add(outline(roots)) : [],
    before: old && records(old, ({ row }) => ({ row, showsRow: !!row })),
    narrowed: isNarrowed,
    partial: walk.skipped > 0,
    timedOut: walk.timedOut,
    heading: heading && idOf(heading),
    cover: modal ? "modal" : walk.hidden === "covered" ? "popup" : undefined,
    ariaHidden: walk.hidden === "read",
    failed: location.protocol === "chrome-error:",
    suspects: suspects.size > 0,
  };
}
