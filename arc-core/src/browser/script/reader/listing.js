// Hands lines to the host, as many as one reply could hold, and remembers how to go on.

import { suspects } from "./clickable.js";
import { hold, Refusal, releaseAll, unchanged } from "./handles.js";
import { modalRoots, openModal } from "./modal.js";
import { forgetLabels } from "./names.js";
import { rowOf } from "./rows.js";
import { drawnOnScreen, linesOf, matching, outline, read, remainder, shows, subtree } from "./views.js";
import { leastTokens } from "./walk.js";

/** @typedef {import("./views.js").Line} Line */
/**
 * @typedef {object} Listing
 * @property {Line[]} lines
 * @property {boolean} [partial] Only the start of the page has been read.
 * @property {boolean} [cut] The page could not be read to its end in time.
 * @property {number} [inView] How many of the lines are the viewport's.
 * @property {Line[]} [outline]
 * @property {number} [matches]
 *
 * @typedef {object} Request
 * @property {number} listing The id to keep it under, or to go on with.
 * @property {number} tokens
 * @property {boolean} fresh A new snapshot starts.
 * @property {boolean} viewportFirst
 * @property {number | null} offset
 * @property {number | null} within
 * @property {string | null} find
 */

const MAX_LISTINGS = 8;

/** @type {Map<number, Listing>} */
const listings = new Map();

function visibleRoots() {
  forgetLabels();
  const modal = openModal();
  return { modal, roots: modal ? modalRoots(modal) : [document.documentElement].filter(Boolean) };
}

/**
 * @param {Request} request
 * @param {Element[]} roots
 * @returns {Listing}
 */
function begin({ tokens, viewportFirst, within, find }, roots) {
  if (within !== null || find !== null) {
    const { items, complete } = within === null ? read(roots) : subtree(unchanged(within), roots);
    const found = find === null ? { items, matches: undefined } : matching(items, find);
    return { lines: linesOf(found.items), matches: found.matches, cut: !complete };
  }
  const start = read(roots, tokens);
  if (start.complete && !viewportFirst) return { lines: linesOf(start.items) };
  const inView = linesOf(read(roots, tokens, drawnOnScreen()).items);
  const lines = inView.concat(linesOf(remainder(start.items, inView)));
  return { lines, partial: true, inView: inView.length, outline: outline(roots) };
}

/**
 * @param {Request} request
 * @param {Element[]} roots
 * @returns {Listing}
 */
function resume({ listing, offset }, roots) {
  const kept = listings.get(listing);
  if (!kept) throw new Refusal("forgotten");
  if (!kept.partial) return kept;
  const [shown, { items, complete }] = [kept.lines.slice(0, offset ?? 0), read(roots)];
  // Hosts of closed roots may turn up in this walk, which is then made again.
  return {
    lines: shown.concat(linesOf(remainder(items, shown))),
    cut: !complete,
    partial: suspects.size > 0,
  };
}

/** @param {Line} line */
function handOver({ item, depth }) {
  const { role, name, states, value, options, unlisted } = item;
  const row = item.ref ? rowOf(item) : undefined;
  const el = /** @type {HTMLElement} */ (item.node);
  const handle = item.ref ? hold(el, !!item.control, row?.nodes ?? []) : undefined;
  return { depth, role, name, handle, states, value, options, unlisted, row: row?.text };
}

/** @param {Request} request */
export function list(request) {
  if (request.fresh) {
    releaseAll();
    listings.clear();
  }
  const { modal, roots } = visibleRoots();
  const listing = request.offset === null ? begin(request, roots) : resume(request, roots);
  listings.set(request.listing, listing);
  for (const id of [...listings.keys()].slice(0, -MAX_LISTINGS)) listings.delete(id);

  const lines = [];
  let [next, tokens] = [request.offset ?? 0, request.tokens];
  while (next < listing.lines.length && tokens > 0) {
    const line = handOver(listing.lines[next++]);
    tokens -= leastTokens(line.name + (line.row ?? "")) + (line.handle ? 3 : 0);
    lines.push(line);
  }
  return {
    title: document.title.slice(0, 1000),
    lines,
    more: next < listing.lines.length || (request.offset === null && !!listing.partial),
    cut: !!listing.cut,
    inView: listing.inView,
    outline: listing.outline?.map(handOver),
    matches: listing.matches,
    modal: !!modal,
    suspects: suspects.size > 0,
  };
}

/** @param {string} text */
export function showing(text) {
  return { shown: shows(read(visibleRoots().roots).items, text), suspects: suspects.size > 0 };
}
