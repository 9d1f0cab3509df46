// The desk's two text fields. Each room has its own text in them, and nothing interrupts the typing.

import { byId } from "./dom.js";
import { redraw, state, subscribe } from "./state.js";

export const note = /** @type {HTMLInputElement} */ (byId("note"));
export const filter = /** @type {HTMLInputElement} */ (byId("filter"));

/** @param {HTMLInputElement} field */
export const isTypingIn = (field) => document.activeElement === field && field.value !== "";

export const isTyping = () => [note, filter].some(isTypingIn);

/**
 * A framed page can take the keyboard with `focus()`, which neither `sandbox` nor `inert` prevents.
 * One that is not displayed cannot focus its fields, so it is hidden until the typing ends.
 * @param {HTMLInputElement} field One that has just lost the focus.
 */
function takeFocusBack(field) {
  const { pane } = state.view;
  const mayBeClicked = !field.value && document.body.hasAttribute("data-over-page");
  if (!pane || !(document.activeElement instanceof HTMLIFrameElement) || mayBeClicked) return;
  if (field.value) {
    // `window.focus()` works even in a hidden frame, so that page is unloaded.
    if (pane.hidden) pane.held = true;
    pane.hidden = true;
  }
  field.focus();
}

// The desk sees no click in a frame. So while a field has the focus, the pointer passes through the frame
// until it has been seen over it. See room.css.
addEventListener("pointermove", ({ target }) => {
  document.body.toggleAttribute("data-over-page", target instanceof Element && target.matches(".page"));
});

for (const [field, name] of /** @type {const} */ ([
  [note, "draft"],
  [filter, "filter"],
])) {
  field.addEventListener("input", () => {
    state.view[name] = field.value;
    redraw();
  });
  // The focus has arrived elsewhere only after this event.
  field.addEventListener("blur", () => {
    setTimeout(() => {
      takeFocusBack(field);
      redraw();
    });
  });
  let drawn = state.view;
  subscribe(() => {
    // What is typed next was meant for the room before.
    if (drawn !== state.view) field.blur();
    drawn = state.view;
    if (field.value !== drawn[name]) field.value = drawn[name];
  });
}

subscribe(() => {
  const { pane } = state.view;
  const isStolen = document.activeElement instanceof HTMLIFrameElement;
  if (pane?.hidden && !isTyping() && !isStolen) pane.hidden = false;
});
