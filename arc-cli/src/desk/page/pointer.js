// Keeps a click from landing on a button that the operator did not aim at.

/** Longer than a double click, and than it takes to notice that something has moved. */
const SETTLE_MS = 800;

/** @type {PointerEvent | undefined} */
let pointer;

for (const type of /** @type {const} */ (["pointermove", "pointerdown"])) {
  addEventListener(type, (event) => (pointer = event), { capture: true, passive: true });
}

const buttonUnderPointer = () =>
  pointer && document.elementFromPoint(pointer.clientX, pointer.clientY)?.closest("button");

/**
 * A button that `change` brings under the pointer takes no click for a moment.
 * @param {() => void} change
 */
export function guardingPointer(change) {
  const before = buttonUnderPointer();
  change();
  const arrived = buttonUnderPointer();
  if (!arrived || arrived === before) return;
  arrived.toggleAttribute("data-arrived", true);
  setTimeout(() => arrived.toggleAttribute("data-arrived", false), SETTLE_MS);
}
