// Where the text of two elements has a gap between it, which the markup does not say.

/** A gap of this share of a line's height reads as a space. */
const SPACE_WIDTH = 0.2;
const WORD_END = /[\p{L}\p{N}]$/u;
const WORD_START = /^[\p{L}\p{N}]/u;

/** @type {(node: Text, start: number) => DOMRect} */
function characterBox(node, start) {
  const range = new Range();
  range.setStart(node, start);
  range.setEnd(node, start + 1);
  return range.getBoundingClientRect();
}

/**
 * Whether a gap shows between two texts. Undefined unless they are drawn on one line.
 * @param {Text} first
 * @param {Text} second
 */
function drawnApart(first, second) {
  const [left, right] = [characterBox(first, first.length - 1), characterBox(second, 0)];
  const height = Math.min(left.height, right.height);
  if (Math.min(left.bottom, right.bottom) - Math.max(left.top, right.top) <= height / 2) return undefined;
  // A raised digit is an exponent or the cents, and not more of the same number.
  const isRaised = Math.abs(left.bottom - right.bottom) > height / 4;
  if (isRaised && /^\d\d$/.test(first.data.slice(-1) + second.data[0])) return true;
  const gap = Math.max(right.left - left.right, left.left - right.right);
  return gap > height * SPACE_WIDTH || gap < -height / 2;
}

/** Joins pieces of text as they are drawn: letters in boxes of their own make a word, and spaced labels do not. */
export class Spacer {
  /** @type {Text | null} */
  #node = null;
  #text = "";
  /** What lies since the last piece. @type {"nothing" | "inline" | "box"} */
  #edge = "nothing";

  /** Notes an element's edge. @param {boolean} boxed It has a box of its own, as an inline block has. */
  cross(boxed) {
    if (boxed) this.#edge = "box";
    else if (this.#edge === "nothing") this.#edge = "inline";
  }

  /**
   * The next piece, after a space if it needs one.
   * @param {string} text
   * @param {Text | null} [node] Where it is drawn.
   */
  next(text, node = null) {
    if (!text) return "";
    const before = this.#node;
    const earlier = this.#text;
    const edge = this.#edge;
    this.#node = node;
    this.#text = text;
    this.#edge = "nothing";
    if (edge === "nothing" || text[0] === " ") return text;
    const last = earlier.slice(-2);
    if (!/\S$/.test(last) || !/^\S/.test(text)) return text;
    const doubtful = edge === "box" || (WORD_END.test(last) && WORD_START.test(text));
    const apart = doubtful && before && node ? drawnApart(before, node) : undefined;
    return (apart ?? edge === "box") ? ` ${text}` : text;
  }
}

/** A letter that a flex box has made a block of, as in an animated heading. @type {(el: Element) => boolean} */
export function isLoneLetter(el) {
  const only = /** @type {Text | null} */ (el.firstChild);
  return only?.length === 1 && !only.nextSibling && /\P{N}/u.test(only.data);
}

/** Icon fonts draw private-use characters, which mean nothing to a reader. @type {(text: string) => string} */
export const legible = (text) => text.replace(/\p{Co}/gu, "");
