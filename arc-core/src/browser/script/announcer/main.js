// The announcer runs in an isolated world of every frame. It reports alerts, status messages and toasts
// as they appear, since they may have gone by the time that the page is read.

import { attr, closest, isElement, matches, parentOf, rectOf, shadowOf } from "../reader/dom.js";
import { roleOf } from "../reader/roles.js";
import { textOf } from "../reader/rows.js";

const LIVE = "[role=alert], [role=status], [role=log], [aria-live=polite], [aria-live=assertive], output";
/** What floats and has one of these in it or around it is no toast. */
const NO_TOAST = `dialog, h1, input, nav, select, textarea, [role=alertdialog], [role=dialog], [role=listbox],
  [role=menu], [role=tooltip]`;
const MAX_REGIONS = 100;
const MAX_ADDED = 200;
const MAX_SEARCHED_FOR_ROOTS = 2000;
/** A longer text is content, and not a message. */
const MAX_MESSAGE = 380;

/** Live regions and toasts, with what each said when it was last looked at. @type {Map<Element, string>} */
const regions = new Map();
/** @type {Set<Node>} */
const added = new Set();
const observer = new MutationObserver((records) => {
  for (const { addedNodes } of records)
    for (const node of addedNodes) if (added.size < MAX_ADDED) added.add(node);
  schedule();
});
let scheduled = false;

function schedule() {
  if (scheduled || (added.size === 0 && regions.size === 0)) return;
  scheduled = true;
  // What lasts for less than a frame is seen by nobody. A frame that is out of sight draws none.
  requestAnimationFrame(look);
  setTimeout(look, 100);
}

/** @param {Document | ShadowRoot} root */
function observe(root) {
  const attributeFilter = ["class", "hidden", "open", "style", "data-state"];
  observer.observe(root, { subtree: true, childList: true, characterData: true, attributeFilter });
  for (const type of ["transitionend", "animationend", "toggle"]) root.addEventListener(type, schedule, true);
}

/**
 * The live regions in a part of the page, through its shadow roots.
 * @param {Element | ShadowRoot} part
 * @returns {Element[]}
 */
function regionsIn(part) {
  const own = isElement(part) ? [part] : [];
  const found = [...own.filter((el) => matches(el, LIVE)), ...part.querySelectorAll(LIVE)];
  const walker = document.createTreeWalker(part, NodeFilter.SHOW_ELEMENT);
  for (let left = MAX_SEARCHED_FOR_ROOTS, el = own[0] ?? walker.nextNode(); el && left > 0; left--) {
    const root = shadowOf(el);
    if (root) observe(root);
    if (root) found.push(...regionsIn(root));
    el = /** @type {HTMLElement} */ (walker.nextNode());
  }
  return found.slice(0, MAX_REGIONS);
}

/** Whether a region is one message, which is said whole when a part changes. @type {(el: Element) => boolean} */
const isAtomic = (el) => /^(alert|status)$/.test(roleOf(el)) || attr(el, "aria-atomic") === "true";

/** @type {(el: Element) => boolean} */
const isFixed = (el) => getComputedStyle(el).position === "fixed";

/** @type {(el: Element) => boolean} */
const mayBeToast = (el) =>
  !el.closest(NO_TOAST) && !el.querySelector(NO_TOAST) && el.querySelectorAll("a, button, li").length <= 2;

/** A toast with no role: a box that is fixed to the window, or one of a stack of them. @param {Element} el */
function toastIn(el) {
  let inner = /** @type {Element | null} */ (el);
  for (let depth = 0; inner && depth < 4; depth++) {
    if (isFixed(inner)) return mayBeToast(inner) ? inner : undefined;
    inner = inner.childElementCount === 1 ? inner.firstElementChild : null;
  }
  return undefined;
}

/** What a node says, if it can be seen or is fading in. @param {Node} node */
function messageOf(node) {
  const el = isElement(node) ? node : parentOf(node);
  const drawn = closest(el, (at) => getComputedStyle(at).display !== "contents");
  if (!drawn?.checkVisibility({ visibilityProperty: true })) return "";
  if (drawn.closest("tr, [role=row]") && !drawn.closest("[role=alert], [role=status]")) return "";
  if (drawn.querySelector("table, form, [role=grid]")) return "";
  const transparent = closest(drawn, (at) => getComputedStyle(at).opacity === "0");
  if (transparent && transparent.getAnimations().length === 0) return "";
  // Text for screen readers alone is a message only in a live region.
  const isLive = closest(drawn, (at) => matches(at, LIVE));
  const text = textOf(
    [node],
    (inner) => roleOf(inner) === "button" || (!isLive && rectOf(inner).width === 1),
  );
  return text.length > MAX_MESSAGE ? "" : text;
}

/** @type {(text: string) => void} */
function announce(text) {
  if (text) /** @type {any} */ (window).__arcReport?.(JSON.stringify({ kind: "announced", text }));
}

function look() {
  if (!scheduled) return;
  scheduled = false;
  /** What is new in each region. @type {Map<Element, Node[]>} */
  const news = new Map();
  for (const node of [...added].filter((node) => node.isConnected)) {
    const around = closest(parentOf(node), (el) => regions.has(el));
    if (around) news.set(around, [...(news.get(around) ?? []), node]);
    if (!isElement(node)) continue;
    const live = regionsIn(node);
    const toast = around || live.length > 0 ? undefined : toastIn(node);
    for (const region of (toast ? [toast] : live).filter((region) => !regions.has(region))) {
      // A region that comes with its content says nothing yet, unless it is a message itself.
      const isMessage = isAtomic(region) || closest(region, isFixed);
      regions.set(region, isMessage ? "" : messageOf(region));
    }
  }
  added.clear();
  for (const [region, before] of regions) {
    if (!region.isConnected || regions.size > MAX_REGIONS) regions.delete(region);
    const [now, parts] = [messageOf(region), news.get(region) ?? []];
    if (regions.has(region)) regions.set(region, now);
    // A stack or a log says only what has joined it.
    const joined = parts.map(messageOf).filter(Boolean);
    const grew = before !== "" && now.length > before.length && now.includes(before);
    if (joined.length > 0 && (grew || !now || (!isAtomic(region) && parts.every(isElement))))
      joined.forEach(announce);
    else if (grew && !isAtomic(region)) announce(now.replace(before, "").trim());
    else if (joined.length > 0 || !before.includes(now) || (isAtomic(region) && now !== before))
      announce(now);
  }
}

function start() {
  observe(document);
  if (!document.body) return;
  const top = [...document.body.children].slice(-50).flatMap((el) => [el, ...[...el.children].slice(-10)]);
  const waiting = top.filter((el) => isFixed(el) && mayBeToast(el) && !messageOf(el));
  for (const region of [...regionsIn(document.body), ...waiting]) {
    regions.set(region, messageOf(region));
    if (roleOf(region) === "alert") announce(messageOf(region));
  }
}

export function entry() {
  if (document.readyState === "loading")
    addEventListener("DOMContentLoaded", start, { capture: true, once: true });
  else start();
}
