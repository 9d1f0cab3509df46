// The reader runs in an isolated world, where the page can neither see it nor change its built-ins.
// The host calls `entry`, and nothing else.

import { dropPoint } from "./aim.js";
import {
  beginCapture,
  drawSkippedContent,
  endCapture,
  holdForCapture,
  largestScroller,
  measureElement,
  measurePage,
  measureThroughFrame,
  movePage,
  showElement,
  showThroughFrame,
} from "./capture.js";
import { takeSuspects } from "./clickable.js";
import { beginWork, isWorking, pointThroughFrame } from "./crossing.js";
import { closedRoots, focused, whileStill } from "./dom.js";
import { caretToEnd, checkField, confirmChoice, mismatch, prepareField } from "./fields.js";
import { attached, Refusal, unchanged } from "./handles.js";
import { focusedField, keyWasHandled, watchKeys } from "./keys.js";
import { lent } from "./lent.js";
import { secrecyOf } from "./passwords.js";
import { aim, confirmClick, disarm, follow } from "./pointer.js";
import { read } from "./reading.js";
import { details, frameWithId } from "./records.js";
import { scroll } from "./scroll.js";
import { isInTransition } from "./still.js";
import { keysToValue, leaveList, paste, stepToOption } from "./widgets.js";

/** @type {Record<string, (...args: any[]) => unknown>} */
const calls = {
  read: (request) => whileStill(() => read(request)),
  details: (keys, need) => whileStill(() => details(keys, need)),
  isExtended: () => "beginSweep" in calls,
  title: () => document.title.slice(0, 1000),

  aim,
  follow,
  confirmClick,
  disarm: () => void disarm(),
  // A drag changes the rows around its target.
  dropPoint: (handle, scrolls) => dropPoint(scrolls ? attached(handle).el : unchanged(handle), scrolls),
  scroll: (handle, dx, dy) => scroll(handle === null ? null : unchanged(handle), dx, dy),

  watchKeys,
  keyWasHandled,
  focusedField,
  paste: (text) => paste(focused(), text),
  checkField,
  prepareField,
  confirmChoice,
  caretToEnd: (handle) => caretToEnd(attached(handle).el),
  mismatch,
  secrecyOf,
  stepToOption: (handle, label) => stepToOption(attached(handle).el, label),
  leaveList: (handle) => leaveList(attached(handle).el),
  keysToValue: (handle, goal, isFirst) => keysToValue(attached(handle).el, Number(goal), isFirst),

  pointThroughFrame,
  beginWork,
  isWorking,

  beginCapture,
  endCapture,
  drawSkippedContent,
  movePage,
  measurePage,
  measureScrollers: () => largestScroller(document.documentElement),
  showElement: (handle) => showElement(unchanged(handle)),
  measureElement: (handle) => measureElement(unchanged(handle)),
  isInTransition,
  holdForCapture,
  showThroughFrame,
  measureThroughFrame,
};

export const entry = {
  takeSuspects,
  frameWithId,
  /** Adds the calls of the layout script. @param {(reader: typeof lent) => typeof calls} make */
  extend(make) {
    Object.assign(calls, make(lent));
  },
  /** @param {ShadowRoot[]} roots */
  adopt(...roots) {
    for (const root of roots) closedRoots.set(root.host, root);
  },
  /**
   * One string crosses to the host much faster than the objects in it would.
   * @param {string} name
   * @param {unknown[]} args
   */
  call(name, args) {
    try {
      return JSON.stringify({ Ok: calls[name](...args) ?? null });
    } catch (thrown) {
      if (thrown instanceof Refusal) return JSON.stringify({ Err: thrown.reason });
      throw thrown;
    }
  },
};
