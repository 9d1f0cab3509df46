// Colours in sRGB, how they mix, and their contrast.

/** Red, green and blue from 0 to 255, and alpha from 0 to 1. @typedef {[number, number, number, number]} Colour */

/** @type {Colour} */
export const CLEAR = [0, 0, 0, 0];

/** @type {Map<string, Colour>} */
const parsed = new Map();
/** @type {OffscreenCanvasRenderingContext2D | null | undefined} */
let canvas;

/** A computed colour in any colour space. A canvas converts those that are not sRGB. @param {string} css */
export function parseColour(css) {
  let colour = parsed.get(css);
  if (colour) return colour;
  if (css.startsWith("rgb")) {
    const [red, green, blue, alpha = 1] = (css.match(/[\d.]+(e-?\d+)?/g) ?? []).map(Number);
    colour = [red, green, blue, alpha];
  } else {
    canvas ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    if (!canvas) return CLEAR;
    // A canvas rounds translucent colours badly, so the alpha is read apart.
    const [, opaque, alpha] = css.match(/^(.*?)(?: \/ ([^)]+))?\)$/) ?? [];
    canvas.fillStyle = opaque ? `${opaque})` : css;
    canvas.fillRect(0, 0, 1, 1);
    const [red, green, blue] = canvas.getImageData(0, 0, 1, 1).data;
    colour = [red, green, blue, alpha ? Number(alpha) || 0 : 1];
  }
  parsed.set(css, colour);
  return colour;
}

/** @type {(colour: Colour, opacity: number) => Colour} */
export const faded = ([red, green, blue, alpha], opacity) => [red, green, blue, alpha * opacity];

/** @type {(top: Colour, bottom: Colour) => Colour} */
export const over = (top, bottom) => {
  const through = bottom[3] * (1 - top[3]);
  const alpha = top[3] + through;
  const mix = (/** @type {number} */ part) => (top[part] * top[3] + bottom[part] * through) / alpha;
  return alpha ? [mix(0), mix(1), mix(2), alpha] : CLEAR;
};

/** @param {Colour} colour */
function luminance(colour) {
  const linear = (/** @type {number} */ part) => {
    const value = colour[part] / 255;
    return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
  };
  return 0.2126 * linear(0) + 0.7152 * linear(1) + 0.0722 * linear(2);
}

/** WCAG's ratio, from 1 to 21. @type {(a: Colour, b: Colour) => number} */
export const contrastOf = (a, b) => {
  const [one, other] = [luminance(a) + 0.05, luminance(b) + 0.05];
  return Math.max(one, other) / Math.min(one, other);
};

/** @type {(colour: Colour) => string} */
export const hexOf = (colour) =>
  `#${[0, 1, 2].map((part) => Math.round(colour[part]).toString(16).padStart(2, "0")).join("")}`;
