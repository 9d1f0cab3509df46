// Colours in words.

/** The hue at which each name ends. @type {[number, string][]} */
const HUES = [
  [15, "red"],
  [45, "orange"],
  [70, "yellow"],
  [165, "green"],
  [195, "cyan"],
  [255, "blue"],
  [300, "purple"],
  [345, "pink"],
  [361, "red"],
];

/** @type {OffscreenCanvasRenderingContext2D | null | undefined} */
let probe;

/**
 * A common name for a colour, and its exact value: `red #e03131`.
 * @param {ArrayLike<number>} rgb
 */
export function colourName(rgb) {
  const [r, g, b] = [rgb[0], rgb[1], rgb[2]];
  const hex = `#${[r, g, b].map((part) => part.toString(16).padStart(2, "0")).join("")}`;
  const [most, least] = [Math.max(r, g, b), Math.min(r, g, b)];
  if (most - least < 28) return `${most < 50 ? "black" : least > 230 ? "white" : "grey"} ${hex}`;
  const sixths = most === r ? g - b : most === g ? b - r + 2 * (most - least) : r - g + 4 * (most - least);
  const hue = ((60 * sixths) / (most - least) + 360) % 360;
  const name = HUES.find(([end]) => hue < end)?.[1];
  return `${name === "orange" && most < 170 ? "brown" : name} ${hex}`;
}

/**
 * The name of a colour in any of CSS's notations. Empty if it is transparent or no colour.
 * @param {string} css
 */
export function cssColourName(css) {
  probe ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!probe || !CSS.supports("color", css)) return "";
  probe.clearRect(0, 0, 1, 1);
  probe.fillStyle = css;
  probe.fillRect(0, 0, 1, 1);
  const pixel = probe.getImageData(0, 0, 1, 1).data;
  return pixel[3] === 0 ? "" : colourName(pixel);
}
