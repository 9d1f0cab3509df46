// Rectangles in the coordinates of one document's viewport.

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Rect */

/** @type {Rect} */
export const EVERYWHERE = { left: -1e9, top: -1e9, right: 1e9, bottom: 1e9 };

/** @type {Rect} */
export const NOWHERE = { left: 0, top: 0, right: 0, bottom: 0 };

/** A plain copy, which is many times quicker to read than a `DOMRect`. @type {(rect: Rect) => Rect} */
export const plain = ({ left, top, right, bottom }) => ({ left, top, right, bottom });

/** @type {(rect: Rect) => number} */
export const widthOf = (rect) => Math.max(0, rect.right - rect.left);

/** @type {(rect: Rect) => number} */
export const heightOf = (rect) => Math.max(0, rect.bottom - rect.top);

/** @type {(rect: Rect) => number} */
export const areaOf = (rect) => widthOf(rect) * heightOf(rect);

/** @type {(a: Rect, b: Rect) => Rect} */
export const intersection = (a, b) => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});

/** @type {(a: Rect, b: Rect) => Rect} */
export const union = (a, b) => ({
  left: Math.min(a.left, b.left),
  top: Math.min(a.top, b.top),
  right: Math.max(a.right, b.right),
  bottom: Math.max(a.bottom, b.bottom),
});

/** @type {(a: Rect, b: Rect) => boolean} */
export const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** How much of `rect` lies in `other`, from 0 to 1. @type {(rect: Rect, other: Rect) => number} */
export const shareIn = (rect, other) => areaOf(intersection(rect, other)) / (areaOf(rect) || 1);

/** @type {(rect: Rect, dy: number) => Rect} */
export const lowered = (rect, dy) => ({ ...rect, top: rect.top + dy, bottom: rect.bottom + dy });

/** How far `rect` sticks out at the left or right. @type {(rect: Rect, outer: Rect) => number} */
export const excessX = (rect, outer) => Math.max(0, outer.left - rect.left, rect.right - outer.right);

/** How far `rect` sticks out at the top or bottom. @type {(rect: Rect, outer: Rect) => number} */
export const excessY = (rect, outer) => Math.max(0, outer.top - rect.top, rect.bottom - outer.bottom);

/** The pixel in the middle. @param {Rect} rect */
export function middleOf(rect) {
  const [x, y] = [(rect.left + rect.right) / 2, (rect.top + rect.bottom) / 2];
  return { left: x - 0.5, top: y - 0.5, right: x + 0.5, bottom: y + 0.5 };
}

const BAND_HEIGHT = 128;
const MAX_BANDS = 4000;

/**
 * Finds what lies in a rectangle without looking at the whole page.
 * @template {{ rect: Rect }} T
 */
export class RectIndex {
  /** @type {Map<number, T[]>} */
  #bands = new Map();

  /** @type {(rect: Rect) => number[]} */
  static #span = (rect) =>
    [rect.top, rect.bottom].map((y) =>
      Math.max(-MAX_BANDS, Math.min(MAX_BANDS, Math.floor(y / BAND_HEIGHT))),
    );

  /** @param {T} item */
  add(item) {
    const [first, last] = RectIndex.#span(item.rect);
    for (let band = first; band <= last; band++) {
      const items = this.#bands.get(band);
      if (items) items.push(item);
      else this.#bands.set(band, [item]);
    }
  }

  /** @param {Rect} rect */
  at(rect) {
    const [first, last] = RectIndex.#span(rect);
    /** @type {T[]} */
    const found = [];
    for (let band = first; band <= last; band++)
      for (const item of this.#bands.get(band) ?? [])
        if (meet(item.rect, rect) && (band === first || item.rect.top >= band * BAND_HEIGHT))
          found.push(item);
    return found;
  }
}
