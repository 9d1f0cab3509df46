// Two screenshots in one place, with a slider between them and the changed regions marked.

import { h, svg } from "./dom.js";
import { image } from "./receipts.js";

/** Keeps a mark's outline off the pixels that it points at. */
const MARGIN = 4;

/**
 * Images of different sizes share their top left and their scale, as they did when they were compared.
 * @param {string} room
 * @param {Receipt} before
 * @param {Receipt} after
 * @param {NonNullable<Step["regions"]>} regions
 */
export function drawComparison(room, before, after, regions) {
  const [width, height] = [Math.max(before.width, after.width), Math.max(before.height, after.height)];
  /** @type {(side: string, receipt: Receipt) => HTMLElement} */
  const layer = (side, receipt) => {
    const picture = image(room, receipt.artifact_id, `${side}: ${receipt.alt}`);
    picture.style.width = `${(100 * receipt.width) / width}%`;
    return h("div", side.toLowerCase(), picture);
  };
  const marks = regions.map(({ x, y, width, height }) =>
    svg("rect", { x: x - MARGIN, y: y - MARGIN, width: width + 2 * MARGIN, height: height + 2 * MARGIN }),
  );
  // It lies unseen over the images, which gives them dragging and the keyboard.
  const slider = h("input", { type: "range", value: "50", "aria-label": "Divide before from after" });
  const layers = h(
    "div",
    "layers",
    layer("Before", before),
    layer("After", after),
    svg("svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" }, ...marks),
    slider,
  );
  layers.style.aspectRatio = `${width} / ${height}`;
  slider.addEventListener("input", () => layers.style.setProperty("--divide", `${slider.value}%`));

  const marking = h("label", "row", h("input", { type: "checkbox", checked: "checked" }), "Mark changes");
  const legend = h("div", "row small", h("strong", "", "Before"), marking, h("strong", "", "After"));
  const figure = h("figure", "comparison", legend, layers);
  figure.style.maxWidth = `${width}px`;
  return figure;
}
