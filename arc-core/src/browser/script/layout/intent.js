// Signs that a page hides, cuts or covers something on purpose. They come from standard markup, styles and
// geometry. A name counts only for a row of slides, which looks just like a row of cards that is cut off.

import { attr, isText, matches, rootOf } from "../reader/dom.js";
import { isTransformed } from "./boxes.js";
import { heightOf, shareIn, widthOf } from "./rects.js";

/** @typedef {import("./boxes.js").Box} Box */
/** @typedef {import("./scene.js").Mark} Mark */
/** @typedef {import("./scene.js").Scene} Scene */

const POPUP_ROLES = "dialog alertdialog menu listbox tooltip alert status".split(" ");
const POPUP = `dialog, [popover], [aria-modal=true], [aria-live], ${POPUP_ROLES.map((role) => `[role=${role}]`).join()}`;
const OPERABLE = "a[href], button, [role=button], [role=menuitem], [role=option], li";
const TOGGLE = "a, button, label, [role=button]";
const NEAR_SIBLINGS = 4;
const MAX_BADGE_SIDE = 36;
const MAX_TAG = { width: 64, height: 28 };
/** A menu hangs no further than this under what has opened it. */
const MAX_MENU_GAP = 12;
const SLIDESHOW = /carousel|slide|swiper|marquee|ticker/i;
const PAGER = /\b(prev|previous|next)\b|^\s*[<>‹›«»←→❮❯◀▶]\s*$/i;

/** A box and the few on each side of it, among which would be what belongs to it. @param {Box} box */
function siblingsNear(box) {
  const all = box.parent?.children ?? [];
  const at = all.indexOf(box);
  return all.slice(Math.max(0, at - NEAR_SIBLINGS), at + NEAR_SIBLINGS + 1);
}

/** Whether it is words, unlike an icon from a font, a separator or a bullet. @param {Mark} mark */
export function isWords({ node, box }) {
  if (!isText(node) || !/[\p{L}\p{N}]/u.test(node.data)) return false;
  if (box.look.font.colour[3] < 0.05 && !box.style.backgroundClip.includes("text")) return false;
  // An icon font draws a whole word as one square.
  const word = node.data.trim();
  const isLigature = /^[a-z_]{4,}$/.test(word) && widthOf(box.rect) < box.look.font.size * 1.3;
  return !(isLigature && box.el.scrollWidth <= widthOf(box.rect) + 1);
}

/** Whether its rectangle says little of what is seen: it is turned, cut to a shape, or moving. @param {Box} box */
export function isElusive(box) {
  return box.closest(({ el, style, isOutOfFlow }) => {
    const matrix = new DOMMatrix(style.transform);
    return (
      Math.abs(matrix.b) + Math.abs(matrix.m13) + Math.abs(matrix.m23) > 0.02 ||
      matrix.a < 0 ||
      !/^(none|0deg)$/.test(style.rotate) ||
      style.writingMode !== "horizontal-tb" ||
      /^(inset|rect|circle|polygon\(0px 0px, 0px 0px)/.test(style.clipPath) ||
      (isOutOfFlow && style.clip !== "auto") ||
      Element.prototype.getAnimations
        .call(el)
        .some((animation) => animation.playState === "running" || animation.timeline !== document.timeline)
    );
  });
}

/** @type {(box: Box) => boolean} */
export const isDecoration = (box) => box.closest(({ el }) => attr(el, "aria-hidden") === "true") !== null;

/** Whether it is a field that only takes the input for a widget that is drawn apart. @type {(box: Box) => boolean} */
export const isStandIn = (box) =>
  box.look.isField && (box.look.font.colour[3] === 0 || isDecoration(box) || Number(box.style.zIndex) < 0);

/** Whether it is a fixed strip across the screen, or the page's header. @type {(scene: Scene, box: Box) => boolean} */
export const isBar = ({ viewport, scroll }, { look, rect }) =>
  (look.position === "fixed" || (look.position === "absolute" && Math.abs(rect.top + scroll.y) <= 1)) &&
  widthOf(rect) > viewport.right * 0.8 &&
  heightOf(rect) < viewport.bottom / 2;

/** Whether it is a fixed column at the left of the screen. @type {(scene: Scene, box: Box) => boolean} */
const isSidebar = ({ viewport }, { look, rect }) =>
  look.position === "fixed" && Math.abs(rect.left) <= 1 && heightOf(rect) > viewport.bottom * 0.8;

/** Whether a control says that it has opened this box. @param {Box} box */
function isOpenedByControl({ el, parent }) {
  const opens = (/** @type {Box} */ other) =>
    other.el !== el && matches(other.el, "[aria-expanded=true], details[open] > summary");
  if (parent && (opens(parent) || parent.children.some(opens))) return true;
  const id = CSS.escape(attr(el, "id") ?? "");
  return id !== "" && rootOf(el).querySelector(`[aria-expanded=true][aria-controls~="${id}"]`) !== null;
}

/** Whether it is a panel that is raised by a shadow, hangs under a control, or holds a column of choices. @param {Box} box */
function looksLikePopup(box) {
  let panel = box;
  while (panel.look.background[3] < 0.5 && panel.children.length > 0) panel = panel.children[0];
  if (panel.look.background[3] < 0.5 || panel.look.isControl) return false;
  if (panel.style.boxShadow !== "none" || box.style.filter.includes("drop-shadow")) return true;
  const opener = box.parent?.children.findLast((sibling) => sibling.order < box.order);
  const gap =
    opener && matches(opener.el, `${TOGGLE}, input`) ? box.rect.top - opener.rect.bottom : -Infinity;
  if (box.look.position === "absolute" && gap >= -2 && gap <= MAX_MENU_GAP) return true;
  const choices = [...Element.prototype.querySelectorAll.call(box.el, OPERABLE)].slice(0, 6);
  const tops = new Set(choices.map((choice) => Math.round(choice.getBoundingClientRect().top / 16)));
  return box.look.position === "absolute" && tops.size > 1;
}

/**
 * Whether a box belongs to a menu, a dialog, a toast or a backdrop that `under` is no part of.
 * @param {Scene} scene
 * @param {Box} box
 * @param {Box} under
 */
export function isInPopup(scene, box, under) {
  const floating = box.closest((at) => at.isOutOfFlow, under);
  if (!floating) return false;
  const isPopup = (/** @type {Box} */ at) => {
    if (at.isTopLayer || matches(at.el, POPUP)) return true;
    if (!at.isOutOfFlow || (isBar(scene, at) && at.rect.top <= 1)) return false;
    const fillsScreen = at.look.position === "fixed" && shareIn(scene.viewport, at.rect) > 0.9;
    const wraps = at.children.some((child) => matches(child.el, POPUP));
    return (
      fillsScreen ||
      wraps ||
      isOpenedByControl(at) ||
      (!isBar(scene, at) && !isSidebar(scene, at) && looksLikePopup(at))
    );
  };
  return box.closest(isPopup, under) !== null;
}

/** Whether it is a count, a dot, a short tag or an avatar that is pinned to something. @type {(box: Box, under: Box) => boolean} */
export const isInBadge = (box, under) =>
  box.closest((at) => {
    const [width, height, letters] = [
      widthOf(at.rect),
      heightOf(at.rect),
      at.el.textContent?.trim().length ?? 0,
    ];
    if (width > MAX_TAG.width || height > MAX_TAG.width || !(at.isOutOfFlow || isMoved(at))) return false;
    if (Math.max(width, height) <= MAX_BADGE_SIDE && letters <= 3) return true;
    const isRound = Math.abs(width - height) < 2 && at.style.borderRadius !== "0px" && letters <= 3;
    const isTag = height <= MAX_TAG.height && letters > 0 && at.look.background[3] > 0.5;
    return (
      !at.look.isControl && (isRound || (isTag && shareIn((under.control ?? under).rect, at.rect) < 0.5))
    );
  }, under) !== null;

/** Whether the page has shifted it from where the flow would put it. @param {Box} box */
export function isMoved({ look, style }) {
  const offset = look.position === "relative" && !/^(0px ?)+$/.test(style.inset);
  return (
    offset || style.margin.includes("-") || Number.parseFloat(style.textIndent) < 0 || isTransformed(style)
  );
}

/**
 * Whether an ellipsis or a fade tells that the text goes on.
 * @param {Mark} mark
 * @param {Box} clipper
 * @param {boolean} sideways
 */
export function isAbridged({ box, kind }, clipper, sideways) {
  const { textOverflow, webkitLineClamp, maskImage } = clipper.style;
  const inline = !box.closest((at) => !/^(inline|contents)/.test(at.look.display), clipper);
  const hasEllipsis =
    textOverflow !== "clip" && inline && kind === "text" && !/flex|grid/.test(clipper.look.display);
  const fades = (/** @type {CSSStyleDeclaration} */ style) =>
    style.position === "absolute" && style.backgroundImage.includes("gradient");
  return (
    (sideways ? hasEllipsis : webkitLineClamp !== "none") ||
    maskImage !== "none" ||
    fades(getComputedStyle(clipper.el, "::after")) ||
    [...clipper.children.slice(-NEAR_SIBLINGS), ...siblingsNear(clipper)].some((child) => fades(child.style))
  );
}

/** Whether it is a fixed box, or one that is moved by half of its size to put its middle somewhere. @param {Box} box */
function isCentred({ look, style, rect, isOutOfFlow }) {
  const { e, f } = new DOMMatrix(style.transform);
  const halved = Math.abs(e + widthOf(rect) / 2) < 1 || Math.abs(f + heightOf(rect) / 2) < 1;
  return look.position === "fixed" || (isOutOfFlow && (halved || style.translate.includes("-50%")));
}

/** Whether a control follows a box of limited height, or floats in it, and so may unfold it. @param {Box} box */
export function isFolded({ style, parent, children, last }) {
  const next = parent?.children.find((sibling) => sibling.order > last);
  const near = [next, ...children.filter((child) => child.isOutOfFlow)];
  const unfolds = (/** @type {Box | undefined} */ box) =>
    box && matches(box.el, `:is(${TOGGLE}), :has(> :is(${TOGGLE}))`);
  return style.maxHeight !== "none" && near.some(unfolds);
}

/** Whether a button for the next or the previous slide is near a box. @param {Box} box */
function hasPager(box) {
  const near = box.parent?.parent && heightOf(box.parent.rect) < heightOf(box.rect) + 150 ? box.parent : box;
  return [...Element.prototype.querySelectorAll.call(near.el, "button, [role=button]")].some((button) =>
    [attr(button, "aria-label"), attr(button, "class"), button.textContent].some((name) =>
      PAGER.test(name ?? ""),
    ),
  );
}

/**
 * Whether a script or a control brings the rest into view, as in a carousel, an editor or a folded text.
 * @param {Box} box
 * @param {Box} clipper
 * @param {boolean} sideways
 */
export function isPaged(box, clipper, sideways) {
  const { el, style } = clipper;
  if ((sideways ? el.scrollLeft : el.scrollTop) !== 0 || style.scrollSnapType !== "none") return true;
  if (box.closest((at) => matches(at.el, "[aria-roledescription], marquee"))) return true;
  const isTrack = (/** @type {Box} */ at) =>
    at.children.length > 0 &&
    !at.look.isControl &&
    !isCentred(at) &&
    (/transform/.test(at.style.willChange + at.style.transitionProperty) || isTransformed(at.style)) &&
    (at.children.length > 1 || at.parent?.children.length !== 1 || !at.isOutOfFlow);
  if (box.closest(isTrack, clipper)) return true;
  const around = siblingsNear(clipper);
  const controls = (/** @type {string} */ selector) =>
    around.some(
      (other) =>
        other !== clipper &&
        (matches(other.el, selector) || Element.prototype.querySelector.call(other.el, selector)),
    );
  if (controls("[role=scrollbar]")) return true;
  if (!sideways) return controls("[aria-expanded=false]") && around.length <= 4;
  const slide = slideOf(box, clipper);
  if (!slide) return false;
  const isNamed = (/** @type {Box} */ at) => SLIDESHOW.test(`${attr(at.el, "id")} ${attr(at.el, "class")}`);
  const outside = clipper.parent?.parent?.parent ?? undefined;
  return (
    Math.abs(widthOf(slide.rect) - widthOf(clipper.rect)) <= 2 ||
    !!slide.closest(isNamed, outside) ||
    hasPager(clipper)
  );
}

/**
 * The ancestor that is one of a row of panels of the same size, in a clipper.
 * @type {(box: Box, clipper: Box) => Box | null}
 */
export const slideOf = (box, clipper) =>
  box.closest(
    ({ rect, parent, look }) =>
      !look.display.startsWith("table") &&
      (heightOf(rect) >= 60 || widthOf(rect) >= widthOf(clipper.rect) * 0.6) &&
      parent?.children.some(
        (other) =>
          Math.abs(other.rect.left - rect.left) >= widthOf(rect) - 1 &&
          Math.abs(other.rect.top - rect.top) < heightOf(rect) / 2 &&
          Math.abs(widthOf(other.rect) - widthOf(rect)) <= 1,
      ),
    clipper,
  );
