// The colours that a text and what is behind it come to on the screen.

import { attr, matches } from "../reader/dom.js";
import { scrollerOf, showing } from "./boxes.js";
import { CLEAR, contrastOf, faded, over, parseColour } from "./colour.js";
import { meet, middleOf, shareIn } from "./rects.js";
import { compareDepth } from "./stacking.js";

/** @typedef {import("./boxes.js").Box} Box */
/** @typedef {import("./colour.js").Colour} Colour */
/** @typedef {import("./rects.js").Rect} Rect */
/** @typedef {import("./scene.js").Mark} Mark */
/** @typedef {import("./scene.js").Scene} Scene */
/** @typedef {"image" | "gradient" | "effect"} Obstacle */
/** @typedef {{ box: Box, colour: Colour, unknown?: Obstacle }} Layer */
/** @typedef {{ ratio: number, text: Colour, background: Colour, unknown?: Obstacle, recoloured?: boolean }} Contrast */

/** @type {Colour} */
const LIGHT_CANVAS = [255, 255, 255, 1];
/** @type {Colour} */
const DARK_CANVAS = [18, 18, 18, 1];
/** With less than this showing through, an image makes no difference. */
const NEGLIGIBLE = 0.03;
/** A gradient with less contrast than this from end to end is as good as one colour. */
const EVEN = 1.2;
const UNWRITTEN_TYPES = ["checkbox", "radio", "range", "color", "file", "image"].map(
  (type) => `[type=${type}]`,
);
const WRITTEN_FIELD = `select, textarea, input:not(${UNWRITTEN_TYPES.join()})`;

/** @type {(style: CSSStyleDeclaration) => Obstacle | undefined} */
const imageIn = ({ backgroundImage }) =>
  backgroundImage === "none" ? undefined : backgroundImage.includes("url(") ? "image" : "gradient";

/** The colour of a gradient whose stops are all much alike. @param {string} image */
function evenColourOf(image) {
  if (image.includes("url(") || image.split("gradient(").length !== 2) return undefined;
  const stops = (image.match(/\b(rgba?|color|(ok)?l(ab|ch))\([^()]*\)/g) ?? []).map(parseColour);
  const isEven = stops.every(
    (stop) => stop[3] === 1 && stops.every((other) => contrastOf(stop, other) < EVEN),
  );
  return isEven && stops.length > 0 ? over(faded(stops[0], 0.5), stops[stops.length - 1]) : undefined;
}

/** @type {(box: Box) => Layer} */
const layerOf = (box) => {
  const { background, isPicture, hasImage } = box.look;
  const fills = hasImage && /^(auto|cover|100% 100%)$/.test(box.style.backgroundSize);
  const even = fills ? evenColourOf(box.style.backgroundImage) : undefined;
  if (even && !isPicture) return { box, colour: even };
  return {
    box,
    colour: background,
    unknown: isPicture ? "image" : hasImage ? imageIn(box.style) : undefined,
  };
};

/** The colour of the words that a mark draws, if it draws any. @param {Mark} mark */
export function inkOf({ kind, box: { el, look } }) {
  if (kind === "text") return look.font.colour;
  if (!look.isField || !matches(el, WRITTEN_FIELD)) return undefined;
  const isEmpty = /** @type {HTMLInputElement} */ (el).value === "" && look.tag !== "select";
  if (!isEmpty) return look.font.colour;
  if (!attr(el, "placeholder")?.trim()) return undefined;
  const { color, opacity } = getComputedStyle(el, "::placeholder");
  const ink = faded(parseColour(color), Number(opacity));
  // A floating label stands in for a placeholder that is hidden.
  return ink[3] > 0.05 ? ink : undefined;
}

/** A contrast as the host takes it. @param {Contrast} contrast */
export function shownContrast(contrast) {
  const [text, background] = [contrast.text, contrast.background].map((colour) =>
    colour.slice(0, 3).map((part) => Math.max(0, Math.min(255, Math.round(part)))),
  );
  return { ratio: contrast.ratio, text, background };
}

/** What the browser paints where the page paints nothing. @param {Scene} scene */
function canvasOf({ page, boxes }) {
  const declared = boxes[0].style.colorScheme;
  const meta = page.querySelector("meta[name=color-scheme]")?.getAttribute("content") ?? "";
  const schemes = declared === "normal" ? meta : declared;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
  return schemes.includes("dark") && (prefersDark || !schemes.includes("light")) ? DARK_CANVAS : LIGHT_CANVAS;
}

/** The box whose background fills the whole viewport. @param {Scene} scene */
export function groundOf({ page, boxes: [root] }) {
  const painted = root.look.background[3] > 0 || root.look.hasImage;
  return painted ? root : (root.children.find((box) => box.el === page.body) ?? root);
}

/**
 * What a box paints behind a text other than its own background: inset shadows, `::before` and `::after`.
 * @param {Box} box
 * @param {Rect} point
 * @param {Box} textBox
 * @returns {Layer[]}
 */
function extraLayers(box, point, textBox) {
  /** @type {Layer[]} */
  const layers = [];
  const fill = box.style.boxShadow.match(/([a-z]+\([^)]*\)) 0px 0px 0px \d{2,}px inset/);
  if (fill && meet(box.rect, point)) layers.push({ box, colour: parseColour(fill[1]) });
  if (box.style.borderImageSlice.includes("fill")) layers.push({ box, colour: CLEAR, unknown: "image" });
  for (const name of ["::before", "::after"]) {
    const style = getComputedStyle(box.el, name);
    if (style.content === "none" || style.display === "none" || !/absolute|fixed/.test(style.position))
      continue;
    const colour = faded(parseColour(style.backgroundColor), Number(style.opacity));
    const unknown = Number(style.opacity) > 0 ? imageIn(style) : undefined;
    const [x, y, width, height] = [style.left, style.top, style.width, style.height].map(Number.parseFloat);
    const { left, top } = (box.closest((at) => at.look.position !== "static") ?? box).rect;
    const rect = { left: left + x, top: top + y, right: left + x + width, bottom: top + y + height };
    const moved = style.transform !== "none" || style.translate !== "none" || style.position === "fixed";
    if ((colour[3] === 0 && !unknown) || height < textBox.look.font.size / 2) continue;
    if (moved) layers.push({ box, colour: CLEAR, unknown: unknown ?? "effect" });
    else if (meet(rect, point)) layers.push({ box, colour, unknown });
  }
  return layers;
}

/**
 * The layers under a point of a text, from the top down.
 * @param {Scene} scene
 * @param {Mark} text
 * @param {Rect} point
 * @param {boolean} thorough
 */
function layersUnder(scene, text, point, thorough) {
  const ground = groundOf(scene);
  const scroller = scrollerOf(text.clip);
  const near = scene.marks.at(point).filter((mark) => mark.kind !== "text");
  const own = near.filter((mark) => mark.box.holds(text.box));
  const others = near.filter((mark) => {
    const apart = scrollerOf(mark.clip) !== scroller;
    return !own.includes(mark) && (!apart || meet(showing(mark.rect, mark.clip), point));
  });
  const boxes = new Set(
    [...own, ...others.filter((mark) => compareDepth(text, mark) > 0)].map(({ box }) => box),
  );
  // What is scrolled out of sight will be seen against its scroller.
  if (scroller && !meet(scroller.rect, point)) {
    for (const box of boxes) if (!scroller.holds(box)) boxes.delete(box);
    for (let at = /** @type {Box | null} */ (scroller); at; at = at.parent)
      if (at.look.visible) boxes.add(at);
  }
  boxes.delete(ground);
  const painted = new Set(boxes);
  if (thorough)
    for (const box of scene.boxes) {
      const lies = () => meet(box.rect, point) && compareDepth(text, { kind: "background", box }) > 0;
      if (box.look.visible && (box.holds(text.box) || lies())) boxes.add(box);
    }
  const sorted = [...boxes].sort((a, b) =>
    others.length > 0 || thorough
      ? compareDepth({ kind: "background", box: b }, { kind: "background", box: a })
      : b.order - a.order,
  );
  const layers = sorted.flatMap((box) => [
    ...(thorough ? extraLayers(box, point, text.box).reverse() : []),
    ...(painted.has(box) ? [layerOf(box)] : []),
  ]);
  return [...layers, { ...layerOf(ground), box: scene.boxes[0] }];
}

/**
 * Paints a colour over layers. An ancestor's opacity fades all that is in it as one.
 * @param {Colour} start
 * @param {Box} box
 * @param {Layer[]} layers
 */
function flatten(start, box, layers) {
  let [colour, group] = [start, /** @type {Box | null} */ (box)];
  /** @type {Obstacle | undefined} */
  let unknown;
  // How much of the images passed so far is in the colour.
  let doubt = 0;
  for (const layer of layers) {
    for (; group && !group.holds(layer.box); group = group.parent) colour = faded(colour, group.look.opacity);
    const opacity = group?.opacity ? Math.min(1, layer.box.opacity / group.opacity) : 1;
    if (layer.unknown) doubt += (1 - colour[3]) * opacity;
    if (doubt > NEGLIGIBLE) unknown ??= layer.unknown;
    colour = over(colour, faded(layer.colour, opacity));
  }
  return { colour, unknown };
}

/** @param {Box} box */
function hasEffect(box) {
  const { textShadow, webkitTextStrokeWidth } = box.style;
  const recolours = (/** @type {Box} */ { style }) =>
    style.mixBlendMode !== "normal" ||
    style.backgroundClip.includes("text") ||
    /invert|bright|contrast|hue|opacity|url/.test(style.filter);
  const outlined = textShadow !== "none" || Number.parseFloat(webkitTextStrokeWidth) > 0;
  return { outlined, recoloured: box.closest(recolours) !== null };
}

/**
 * The contrast in the middle of a line of text.
 * @param {Scene} scene
 * @param {Mark} text
 * @param {boolean} thorough Also look at what is slow to find, and seldom there.
 * @returns {Contrast}
 */
export function contrastAt(scene, text, thorough) {
  const colour = inkOf(text) ?? CLEAR;
  const point = middleOf(shareIn(text.whole, text.rect) > 0 ? text.rect : text.whole);
  const layers = layersUnder(scene, text, point, thorough);
  const [front, back] = [flatten(colour, text.box, layers), flatten(CLEAR, text.box, layers)];
  const canvas = back.colour[3] < 1 ? canvasOf(scene) : CLEAR;
  const [shown, background] = [over(front.colour, canvas), over(back.colour, canvas)];
  const ratio = contrastOf(shown, background);
  const { outlined, recoloured } = thorough ? hasEffect(text.box) : { outlined: false, recoloured: false };
  // An outline or a shadow matters only to a text that could not be read without it.
  const altered = recoloured || (outlined && ratio < 3 && !back.unknown);
  return {
    ratio,
    text: shown,
    background,
    unknown: back.unknown ?? (altered ? "effect" : undefined),
    recoloured: altered,
  };
}
