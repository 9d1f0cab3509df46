// A hint at what a control with no name shows.

import { cssColourName } from "./colours.js";
import { attr, childrenOf, isElement, isRendered, rectOf, squeeze, tagOf, words } from "./dom.js";
import { legible } from "./spacing.js";

const MAX_ICON_PARTS = 12;
const MAX_ICON_CLASSES = 4;

/** Words that say that something is an icon or a button, or how it is styled, and not which one it is. */
const FILLER = words(`action active bold brands btn button clickable container default disabled fill filled fw
  glyph ico icon icons img inner input item large lg light link md medium only outline outlined primary regular root
  rounded secondary sharp size sm small solid svg theme wrapper xl xs`);

/** Other short words are a library's prefix. */
const SHORT_WORDS = words("in no ok on up x");

/** `DeleteForeverIcon` and `icon-delete_forever` both give "delete forever". @param {string} text */
function plainWords(text) {
  const split = text
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u);
  const telling = split.filter((word) => (word.length > 2 || SHORT_WORDS.has(word)) && !FILLER.has(word));
  return [...new Set(telling.map((word) => word.replace(/\d+$/, "")).filter((word) => !/\d/.test(word)))]
    .join(" ")
    .trim();
}

/** @type {(url: string) => string} */
function fileWords(url) {
  if (/^(data|blob):/.test(url)) return "";
  const [path, fragment] = url.split("#");
  return plainWords(fragment ?? (path.split("?")[0].split("/").at(-1) ?? "").split(".")[0]);
}

/**
 * Icon sets name a glyph after their own prefix, as in `ui ui-trash`, or after the word "icon".
 * @param {Element} el
 */
function glyphClass(el) {
  const classes = [...el.classList];
  const named = classes.flatMap((name) => {
    const [, prefix, rest] = /^([a-z]+)[-_]+([a-z][\w-]*)$/.exec(name) ?? [];
    if (!prefix) return [];
    const isFont = /^(i|span|svg)$/.test(tagOf(el)) && !el.querySelector("svg, img, i");
    const shared = classes.some((other) => other !== name && (other === prefix || other === `${prefix}s`));
    const ofSet = isFont && (shared || (tagOf(el) === "i" && !/^(text|bg|[mp][a-z]?|size)$/.test(prefix)));
    const afterIcon = /(?:^|[-_])[a-z]*icons?[-_]+(.+)/.exec(name)?.[1];
    return afterIcon ?? (ofSet ? rest : /^(.+)[-_]icon$/.exec(name)?.[1]) ?? [];
  });
  return plainWords(named.join(" "));
}

/** A few classes were chosen by the author for their meaning. Many are styles. @param {Element} el */
function ownClass(el) {
  const names = [...el.classList].filter((name) => /^[a-z][a-z_-]+$/.test(name));
  if (el.classList.length > MAX_ICON_CLASSES) return "";
  return plainWords([...new Set(names.flatMap((name) => name.split(/[-_]+/)))].slice(-3).join(" "));
}

/** @param {Element} el */
function picture(el) {
  const style = getComputedStyle(el);
  const drawn = /url\("([^"]*)"/.exec(style.backgroundImage + style.maskImage)?.[1];
  const linked = tagOf(el) === "use" ? (attr(el, "href") ?? attr(el, "xlink:href")) : attr(el, "src");
  return fileWords(linked ?? drawn ?? "");
}

/** A control that draws nothing but a colour of its own is a swatch. @param {Element[]} parts */
function swatch(parts) {
  if (parts.some((el) => /^(svg|img|i)$/.test(tagOf(el)))) return "";
  const colours = parts.map((el) => cssColourName(getComputedStyle(el).backgroundColor));
  return colours.findLast((colour) => colour && colour !== "white #efefef") ?? "";
}

/**
 * @param {Element} control
 * @param {boolean} isCell Its own classes and colour say nothing of what is in it.
 */
export function iconOf(control, isCell) {
  const { width, height } = rectOf(control);
  if (width * height > 0.9 * innerWidth * innerHeight && !control.firstElementChild) return "backdrop";
  const parts = [control];
  for (let at = 0; at < parts.length && parts.length < MAX_ICON_PARTS; at++) {
    const drawn = (/** @type {Element} */ el) =>
      tagOf(el) === "title" || (isRendered(el) && !getComputedStyle(el).cursor.endsWith("resize"));
    parts.push(...childrenOf(parts[at]).filter(isElement).filter(drawn).slice(0, MAX_ICON_PARTS));
  }
  const inner = parts.slice(1);
  /** @type {(among: Element[], hint: (el: Element) => string | null) => string} */
  const first = (among, hint) => among.map((el) => squeeze(legible(hint(el) ?? ""))).find(Boolean) ?? "";
  /** @type {(el: Element) => string} */
  const marked = (el) =>
    plainWords(
      ["data-icon", "icon", "data-testid", "data-test", "name"].map((name) => attr(el, name)).find(Boolean) ??
        "",
    );
  const glyph =
    first(inner, (el) => attr(el, "title") ?? attr(el, "aria-label") ?? attr(el, "alt")) ||
    // Hidden from the name: a drawing's title, or a word that a font draws as a picture.
    first(inner, (el) => (el.firstElementChild || tagOf(el) === "style" ? "" : el.textContent)) ||
    first(inner, marked) ||
    first(inner.toReversed(), glyphClass) ||
    first(inner, picture);
  if (glyph || isCell) return glyph;
  const [named, colour] = [first(parts, ownClass) || plainWords(attr(control, "id") ?? ""), swatch(parts)];
  return (
    glyphClass(control) ||
    picture(control) ||
    marked(control) ||
    (/background/.test(attr(control, "style") ?? "") && colour) ||
    (named && /^(black|grey|white)/.test(colour) ? named : `${named} ${colour}`.trim())
  );
}
