// What a reader does for the frames of other origins in its document, and as one of them. Each has a
// reader of its own, which knows only its own viewport, so the host carries places outwards.

import { ALIGNMENTS, Clipped, coveredBy } from "./aim.js";
import { portsAround, reveal, scrollMark, visiblePart } from "./clipping.js";
import { boxOf, elementAt, rectOf } from "./dom.js";
import { Refusal } from "./handles.js";
import { frameWithId } from "./records.js";

/** @typedef {{ x: number, y: number, width: number, height: number }} Box */

/** A frame, and where a box of its viewport lies in this one. @param {number} id @param {Box} box */
export function inFrame(id, { x, y, width, height }) {
  const frame = /** @type {HTMLElement | undefined} */ (frameWithId(id));
  if (!frame?.isConnected) throw new Refusal("gone");
  const boxNow = () => {
    const [outer, style] = [rectOf(frame), getComputedStyle(frame)];
    const scale = outer.width / frame.offsetWidth || 1;
    const left = outer.x + (frame.clientLeft + Number.parseFloat(style.paddingLeft) + x) * scale;
    const top = outer.y + (frame.clientTop + Number.parseFloat(style.paddingTop) + y) * scale;
    return boxOf(frame, new DOMRect(left, top, width * scale, height * scale));
  };
  return { frame, boxNow, ports: [...portsAround(frame)] };
}

/**
 * Where a point of a frame is in this viewport. Nothing if it is out of view and `scrolls` is false.
 * @param {number} id
 * @param {{ x: number, y: number }} inner
 * @param {{ scrolls: boolean, hits: boolean }} how With `hits`, nothing may cover the frame there.
 */
export function pointThroughFrame(id, inner, { scrolls, hits }) {
  const { frame, boxNow, ports } = inFrame(id, { ...inner, width: 1, height: 1 });
  const scrollBack = scrollMark(ports);
  let [cover, cut] = [
    /** @type {Element | null} */ (null),
    /** @type {ReturnType<typeof reveal>} */ (undefined),
  ];
  for (const block of [undefined, ...(scrolls ? ALIGNMENTS : [])]) {
    if (block) cut ??= reveal(boxNow, ports, block);
    const { x, y } = boxNow();
    if (!visiblePart(boxNow(), ports)) continue;
    if (!hits || elementAt(x, y) === frame) return { point: { x, y }, scrolled: !!block };
    cover ??= elementAt(x, y);
  }
  if (!scrolls) return null;
  scrollBack();
  throw cut && !cover ? new Clipped(cut) : coveredBy(cover);
}

/** Tells this frame's watcher, which lives in the page's own world, that an action begins. */
export const beginWork = () => void dispatchEvent(new Event("arc:begin"));

/** Whether that action's work goes on. */
export const isWorking = () => !dispatchEvent(new Event("arc:working", { cancelable: true }));
