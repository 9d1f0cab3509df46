// Making elements. A string only ever becomes a text node.

/** @typedef {Node | string | false | null | undefined} Child */

/** Outlines on a 24 × 24 grid. */
const ICONS = {
  alert: "M12 4 2.5 20h19zM12 10v4.5M12 17.4v.1",
  check: "m5 12.5 4.5 4.5L19 7.5",
  close: "M6 6l12 12M18 6 6 18",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  expand: "M14 4h6v6M10 20H4v-6M20 4l-6.5 6.5M4 20l6.5-6.5",
  eye: "M2.5 12S6 5.5 12 5.5 21.5 12 21.5 12 18 18.5 12 18.5 2.5 12 2.5 12zM12 9.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5",
  file: "M6 3h8l5 5v13H6zM14 3v5h5M9.5 13h6M9.5 16.5h6",
  flow: "m3.5 7 2 2L9 5M13 7h7.5M3.5 17l2 2L9 15M13 17h7.5",
  folder: "M3 6h6.5l2 2.5H21V19H3z",
  globe: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M3 12h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18",
  image: "M3.5 5h17v14h-17zM3.5 16l5-5 5 5 2.5-2.5 4.5 4.5M15.5 9v.1",
  lock: "M5.5 10.5h13V20h-13zM8.5 10.5V8a3.5 3.5 0 0 1 7 0v2.5",
  note: "M4 5h16v11H10l-4.5 4v-4H4z",
  person: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8M4.5 20.5c1-7 14-7 15 0",
  play: "M8 5.5v13L18.5 12z",
  pulse: "M3 12h4l3-7 4 14 3-7h4",
  reload: "M19.5 12a7.5 7.5 0 1 1-2.5-5.6L19.5 8.5M19.5 4v4.5H15",
  server: "M3.5 4.5h17v6h-17zM3.5 13.5h17v6h-17zM7 7.5h.1M7 16.5h.1",
  shield: "M12 3 4.5 6v6c0 4.5 3.2 7.7 7.5 9 4.3-1.3 7.5-4.5 7.5-9V6z",
  stop: "M7 7h10v10H7z",
  time: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M12 7.5V12l3 2",
};

/** @typedef {keyof typeof ICONS} Icon */

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string>} attributes A string is the class.
 * @param {Child[]} children
 */
export function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  const named = typeof attributes === "string" ? { class: attributes } : attributes;
  for (const [name, value] of Object.entries(named)) if (value) element.setAttribute(name, value);
  // An absent child keeps its place, so that two drawings can be compared part by part.
  element.append(...children.map((child) => child || ""));
  return element;
}

/**
 * @param {string | Record<string, string>} attributes
 * @param {() => unknown} action While its promise is pending, the button is busy.
 * @param {Child[]} children
 */
export function button(attributes, action, ...children) {
  const element = h("button", attributes, ...children);
  element.type = "button";
  element.addEventListener("click", async (event) => {
    // The second half of a double click may have been aimed at another button.
    if (event.detail > 1 || element.ariaBusy || element.ariaDisabled) return;
    element.ariaBusy = "true";
    await reporting(action);
    element.ariaBusy = null;
  });
  return element;
}

/** @type {(name: Icon, label: string, action: () => unknown) => HTMLButtonElement} */
export const iconButton = (name, label, action) =>
  button({ class: "icon-button", "aria-label": label, title: label }, action, icon(name));

/**
 * @param {"svg" | "path" | "rect"} tag
 * @param {Record<string, string | number>} attributes
 * @param {SVGElement[]} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @param {Icon} name */
export const icon = (name) =>
  svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

/** @type {(tone: string, words: string) => HTMLElement} */
export const badge = (tone, words) => h("span", `badge ${tone}`, words);

/**
 * A part that scrolls, which the keyboard must be able to reach.
 * @type {(label: string, ...children: Child[]) => HTMLElement}
 */
export const region = (label, ...children) =>
  h("div", { class: "content", tabindex: "0", role: "region", "aria-label": label }, ...children);

/** @type {(name: Icon, title: string, advice: string, command?: string) => HTMLElement} */
export const emptyState = (name, title, advice, command) =>
  h("div", "empty", icon(name), h("h3", "", title), h("p", "", advice), command && h("code", "", command));

/** @param {string} at */
export function time(at) {
  const date = new Date(at);
  const today = date.toDateString() === new Date().toDateString();
  const day = today ? {} : /** @type {const} */ ({ month: "short", day: "numeric" });
  const shown = date.toLocaleString([], { ...day, hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
  return h("time", { datetime: at, title: date.toLocaleString() }, shown);
}

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} ms */
export const duration = (ms) => (ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`);

/** @param {unknown[]} parts Those that are absent are left out. */
export const joined = (...parts) => parts.filter(Boolean).join(" · ");

/**
 * Draws the eye to what an agent pointed at, which may have been on show already.
 * @param {HTMLElement} element
 */
export function flash(element) {
  element.classList.remove("flash");
  element.getBoundingClientRect(); // A layout in between restarts the animation.
  element.classList.add("flash");
}

let toastTimer = 0;

/**
 * Runs `action`, and tells the operator if it fails.
 * @param {() => unknown} action
 */
export async function reporting(action) {
  try {
    await action();
  } catch (error) {
    const toast = byId("toast");
    toast.textContent = error instanceof Error ? error.message : String(error);
    toast.hidden = false;
    clearTimeout(toastTimer);
    toastTimer = setTimeout(() => toast.toggleAttribute("hidden", true), 8000);
  }
}
