// The divider between the timeline and the pane, for the pointer and the keyboard.

import { byId } from "./dom.js";

const [SMALLEST, LARGEST, STEP] = [25, 75, 5];
const [split, divider] = [byId("split"), byId("divider")];

/** The pane's share of the split, in percent. */
let share = 60;

/** In a narrow window the pane lies above the timeline, and not to its right. */
const isStacked = () => getComputedStyle(split).flexDirection !== "row";

/** @param {number} wanted */
function resize(wanted) {
  share = Math.round(Math.min(LARGEST, Math.max(SMALLEST, wanted)));
  split.style.setProperty("--pane", `${share}%`);
  divider.ariaValueNow = String(share);
}

divider.addEventListener("pointerdown", (event) => divider.setPointerCapture(event.pointerId));
divider.addEventListener("pointermove", (event) => {
  if (!divider.hasPointerCapture(event.pointerId)) return;
  const { top, right, width, height } = split.getBoundingClientRect();
  resize(100 * (isStacked() ? (event.clientY - top) / height : (right - event.clientX) / width));
});
divider.addEventListener("keydown", (event) => {
  const change = { ArrowLeft: STEP, ArrowDown: STEP, ArrowRight: -STEP, ArrowUp: -STEP }[event.key];
  if (!change) return;
  event.preventDefault();
  resize(share + change);
});

new ResizeObserver(() => {
  divider.ariaOrientation = isStacked() ? "horizontal" : "vertical";
}).observe(split);
resize(share);
