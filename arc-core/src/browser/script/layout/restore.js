// What resizing takes from a page, and giving it back.

import { focused, is } from "../reader/dom.js";

/** @typedef {import("./scene.js").Scene} Scene */

/** What each control that shows holds. @param {Scene[]} scenes */
function controlsOf(scenes) {
  const held = (/** @type {Node} */ el) =>
    is(el, "input") ? `${el.value} ${el.checked}` : is(el, "textarea") || is(el, "select") ? el.value : "";
  const controls = scenes.flatMap(({ content }) => content.filter(({ kind }) => kind === "control"));
  return controls.map(({ box: { el, look } }) => `${look.tag} ${held(el)} ${el.ariaExpanded}`).join("\n");
}

/** @param {Scene} scene */
function scrollersOf({ page, boxes }) {
  const inner = boxes.filter((box) => box.innerClip !== box.clip || box.look.isField).map(({ el }) => el);
  return [page.scrollingElement ?? page.documentElement, ...inner];
}

/** A resize moves things from under the pointer and hides the focused field, which no user has left. */
const SIDE_EFFECTS = ["mouse", "pointer"]
  .flatMap((device) => ["over", "out", "enter", "leave", "move"].map((what) => device + what))
  .concat("blur", "focus", "focusin", "focusout");

/** @type {(event: Event) => void} */
const withhold = (event) => {
  if (event.isTrusted) event.stopImmediatePropagation();
};

export class Start {
  #release = new AbortController();

  /** @param {Scene[]} scenes */
  constructor(scenes) {
    this.scrolls = scenes.flatMap(scrollersOf).map((el) => ({ el, left: el.scrollLeft, top: el.scrollTop }));
    this.focus = /** @type {HTMLElement | null} */ (focused());
    this.controls = controlsOf(scenes);
    const options = { capture: true, signal: this.#release.signal };
    for (const { page } of scenes)
      for (const type of SIDE_EFFECTS) page.defaultView?.addEventListener(type, withhold, options);
  }

  /** Lets the page hear of the pointer and the focus again. */
  release() {
    this.#release.abort();
  }

  /** A page that gets shorter loses its scroll position, and a field that gets hidden loses the focus. */
  restore() {
    if (this.focus?.isConnected && focused() !== this.focus) this.focus.focus({ preventScroll: true });
    for (const { el, left, top } of this.scrolls)
      if (el.scrollLeft !== left || el.scrollTop !== top) el.scrollTo({ left, top, behavior: "instant" });
  }

  /** Whether the page's own scripts have left its controls other than they were. @param {Scene[]} scenes */
  differsFrom(scenes) {
    return controlsOf(scenes) !== this.controls;
  }
}
