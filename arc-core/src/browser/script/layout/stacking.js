// Which of two things is painted over the other. Hit testing cannot tell: it sees only the viewport, and
// passes through whatever ignores the pointer.

import { containsFixed } from "./boxes.js";

/** @typedef {import("./boxes.js").Box} Box */
/** @typedef {Pick<import("./scene.js").Mark, "kind" | "box">} Painted */

/** A layer's own content lies between the layers with a negative `z-index` and the rest. */
const [OWN_BACKGROUND, BLOCKS, FLOATS, INLINES] = [-1e12, -0.75, -0.5, -0.25];
const TOP_LAYER = 1e12;

/** @type {WeakMap<Box, { path: number[], context: number[], isLayer: boolean }>} */
const places = new WeakMap();

/**
 * A box's layer as pairs of `z-index` and order, from the root inwards, and the same for the stacking context in it.
 * @param {Box} box
 * @returns {{ path: number[], context: number[], isLayer: boolean }}
 */
function placeOf(box) {
  let place = places.get(box);
  if (place) return place;
  const { parent, look, style } = box;
  if (!parent) return { path: [], context: [], isLayer: true };
  const outer = placeOf(parent);
  const positioned = look.position !== "static";
  const z = positioned || /flex|grid/.test(parent.look.display) ? Number(style.zIndex) : Number.NaN;
  const isContext =
    !Number.isNaN(z) ||
    look.opacity < 1 ||
    /fixed|sticky/.test(look.position) ||
    style.isolation === "isolate" ||
    style.clipPath !== "none" ||
    containsFixed(style);
  const path = box.isTopLayer ? [TOP_LAYER, box.order] : [...outer.context, z || 0, box.order];
  if (isContext || box.isTopLayer) place = { path, context: path, isLayer: true };
  else place = positioned ? { path, context: outer.context, isLayer: true } : { ...outer, isLayer: false };
  places.set(box, place);
  return place;
}

/** @param {Painted} painted */
function keyOf({ kind, box }) {
  const { path, isLayer } = placeOf(box);
  if (kind === "text") return [...path, INLINES, box.order + 0.5];
  if (isLayer) return [...path, OWN_BACKGROUND, box.order];
  let phase = box.look.isPicture ? INLINES : BLOCKS;
  // Floats, inline blocks and the items of a flex box or a grid are each painted in one go.
  for (let at = box; at.parent && !placeOf(at).isLayer; at = at.parent) {
    if (at.look.display.startsWith("inline") || /flex|grid/.test(at.parent.look.display)) phase = INLINES;
    else if (phase === BLOCKS && at.style.float !== "none") phase = FLOATS;
  }
  return [...path, phase, box.order];
}

/** Positive if `a` is painted over `b`. @type {(a: Painted, b: Painted) => number} */
export const compareDepth = (a, b) => {
  const [one, other] = [keyOf(a), keyOf(b)];
  const differs = one.findIndex((part, index) => part !== other[index]);
  return differs < 0 ? 0 : one[differs] - (other[differs] ?? 0);
};
