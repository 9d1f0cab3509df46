// The shapes and colours of an SVG drawing or a canvas.

import { colourName, cssColourName } from "./colours.js";
import { is, isRendered, rectOf, squeeze, tagOf } from "./dom.js";

/** @typedef {import("./items.js").Item} Item */

const MAX_SHAPES = 100;
/** A smaller drawing is an icon. */
const MIN_DRAWING_SIDE = 48;
/** A canvas is looked at with no more pixels than this on a side. */
const MAX_SAMPLED_SIDE = 640;
const MIN_SHAPE_PIXELS = 24;
const MAX_LETTER_SIDE = 12;

/** @type {(el: Element) => boolean} */
export function isDrawing(el) {
  if (tagOf(el) !== "svg" && tagOf(el) !== "canvas") return false;
  const { width, height } = rectOf(el);
  return Math.max(width, height) >= MIN_DRAWING_SIDE;
}

/** @param {Element} el */
export function shapesOf(el) {
  const shapes = is(el, "canvas") ? paintedShapes(el) : vectorShapes(el);
  if (shapes.length <= MAX_SHAPES) return shapes;
  const area = (/** @type {Item} */ { box }) => (box ? box.width * box.height : 0);
  const largest = new Set(shapes.toSorted((a, b) => area(b) - area(a)).slice(0, MAX_SHAPES));
  const rest = { role: "shape", name: `${shapes.length - MAX_SHAPES} smaller ones`, node: el, children: [] };
  return [...shapes.filter((shape) => largest.has(shape)), rest];
}

/**
 * @param {Element} svg
 * @returns {Item[]}
 */
function vectorShapes(svg) {
  const drawn = [...svg.querySelectorAll("circle, ellipse, line, path, polygon, polyline, rect, use")];
  return drawn.flatMap((node) => {
    if (node.closest("defs, clipPath, mask, marker, pattern, symbol") || !isRendered(node)) return [];
    const style = getComputedStyle(node);
    const paint = (/** @type {string} */ css) => (css.startsWith("url") ? "pattern" : cssColourName(css));
    const [fill, stroke] = [tagOf(node) === "line" ? "" : paint(style.fill), paint(style.stroke)];
    const title = node.querySelector(":scope > title")?.textContent ?? "";
    const name = squeeze(`${tagOf(node)} ${fill} ${stroke && `stroke ${stroke}`} ${title}`);
    return fill || stroke ? [{ role: "shape", name, node, box: rectOf(node), children: [] }] : [];
  });
}

/** A copy of a canvas's pixels. Asking the canvas itself would fix its kind of context. @param {HTMLCanvasElement} canvas */
function pixelsOf(canvas) {
  const scale = Math.min(MAX_SAMPLED_SIDE / Math.max(canvas.width, canvas.height), 1);
  const [width, height] = [canvas.width, canvas.height].map((side) => Math.ceil(side * scale));
  try {
    const copy = new OffscreenCanvas(width, height).getContext("2d");
    if (copy) copy.imageSmoothingEnabled = false;
    copy?.drawImage(canvas, 0, 0, width, height);
    return copy?.getImageData(0, 0, width, height);
  } catch {
    // It is empty, or holds a picture from another origin.
    return undefined;
  }
}

/**
 * The connected patches of one colour.
 * @param {HTMLCanvasElement} canvas
 * @returns {Item[]}
 */
function paintedShapes(canvas) {
  const image = pixelsOf(canvas);
  if (!image) return [];
  const { width, height, data } = image;
  const [place, seen] = [rectOf(canvas), new Uint8Array(width * height)];
  const [across, down] = [place.width / width, place.height / height];
  /** @type {Item[]} */
  const shapes = [];
  for (let start = 0; start < seen.length; start++) {
    if (seen[start] || data[4 * start + 3] < 40) continue;
    const { pixels, left, top, right, bottom } = flood(image, seen, start);
    if (pixels.length < MIN_SHAPE_PIXELS) continue;
    const [wide, high] = [right - left + 1, bottom - top + 1];
    const middle = 4 * pixels[pixels.length >> 1];
    const kind = wide === width && high === height ? "background" : kindOf(pixels.length, wide, high);
    const box = new DOMRect(place.x + left * across, place.y + top * down, wide * across, high * down);
    const isLetter = /area|outline/.test(kind) && Math.max(box.width, box.height) <= MAX_LETTER_SIDE;
    if (isLetter) continue;
    const name = `${kind} ${colourName(data.subarray(middle))}`;
    shapes.push({ role: "shape", name, node: canvas, box, children: [] });
  }
  return shapes;
}

/**
 * Marks the pixels that are joined to one and have about its colour.
 * @param {ImageData} image
 * @param {Uint8Array} seen
 * @param {number} start
 */
function flood({ width, height, data }, seen, start) {
  const pixels = [start];
  let [left, top, right, bottom] = [width, height, 0, 0];
  /** @type {(pixel: number, part: number) => number} */
  const off = (pixel, part) => Math.abs(data[4 * pixel + part] - data[4 * start + part]);
  seen[start] = 1;
  for (const pixel of pixels) {
    const [x, y] = [pixel % width, Math.floor(pixel / width)];
    [left, top, right, bottom] = [
      Math.min(left, x),
      Math.min(top, y),
      Math.max(right, x),
      Math.max(bottom, y),
    ];
    for (let row = Math.max(y - 1, 0); row <= Math.min(y + 1, height - 1); row++) {
      for (let column = Math.max(x - 1, 0); column <= Math.min(x + 1, width - 1); column++) {
        const next = row * width + column;
        if (seen[next] || data[4 * next + 3] < 40 || off(next, 0) + off(next, 1) + off(next, 2) > 24)
          continue;
        seen[next] = 1;
        pixels.push(next);
      }
    }
  }
  return { pixels, left, top, right, bottom };
}

/** A patch's shape, from how much of its box it fills. @type {(area: number, width: number, height: number) => string} */
function kindOf(area, width, height) {
  const [filled, thickness] = [area / (width * height), area / Math.hypot(width, height)];
  if (thickness < 5 && Math.max(width, height) > 20) return "line";
  if (filled > 0.93) return "rect";
  if (Math.abs(filled - Math.PI / 4) < 0.04) return Math.abs(width - height) <= 2 ? "circle" : "ellipse";
  return filled < 0.25 ? "outline" : "area";
}
