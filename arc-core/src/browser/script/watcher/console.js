// Gives the console whole values, and thins out a flood where it starts.
// Each message that reaches DevTools costs far more than
// it cost the page, and a few hundred thousand would look like a frozen page.

import { apply, create, cut, later, listen, now, report, wrap } from "./natives.js";
import { spelledOut } from "./values.js";

const MESSAGES_PER_SECOND = 100;
/** A value has this many characters, until a second's messages have had `CHARS_PER_SECOND` and it gets the fewer. */
const [MAX_CHARS, MAX_CHARS_IN_FLOOD] = [200_000, 1200];
const CHARS_PER_SECOND = 1_000_000;
/** Of the messages that are held back, this many different ones are kept: the newest. */
const KEPT = 20;

let [countedSince, counted] = [0, 0];

/** An argument as DevTools is to get it, which is told only the first level of an object. @param {unknown} value */
function prepared(value) {
  if (now() - countedSince > 1000) [countedSince, counted] = [now(), 0];
  const room = counted < CHARS_PER_SECOND ? MAX_CHARS : MAX_CHARS_IN_FLOOD;
  const text = typeof value === "string" ? value : spelledOut(value, room);
  if (text === undefined) return value;
  counted += text.length;
  return text.length > room ? `${cut(text, 0, room)}… [cut]` : text;
}

/** @param {unknown[]} args */
function withValuesSpelledOut(args) {
  // A first string would be read as a format.
  const given = typeof args[0] === "object" ? ["%o"] : [];
  for (let index = 0; index < args.length; index++) {
    given[given.length] = /** @type {string} */ (prepared(args[index]));
  }
  return given;
}

/** @param {unknown} value */
function reportThrown(value) {
  report({ kind: "thrown", text: spelledOut(value, MAX_CHARS) ?? null });
}

/**
 * @param {string} method
 * @param {string} level
 */
function throttle(method, level) {
  let [since, passed, omitted, kept] = [0, 0, 0, 0];
  /** @type {Record<string, number>} */
  let held = create(null);
  const flush = () => {
    for (const text in held) report({ kind: "console", level, text: cut(text, 1), count: held[text] });
    if (omitted > 0) report({ kind: "omitted", level, count: omitted });
    [held, omitted, kept] = [create(null), 0, 0];
  };
  /** @param {unknown[]} args */
  const holdBack = (args) => {
    let text = "";
    for (let index = 0; index < args.length; index++) {
      const arg = /** @type {any} */ (args[index]);
      const isObject = typeof arg === "object" && arg;
      const shown = isObject ? (spelledOut(arg, MAX_CHARS_IN_FLOOD) ?? arg.stack ?? "Object") : String(arg);
      text += ` ${shown.length > MAX_CHARS_IN_FLOOD ? `${cut(shown, 0, MAX_CHARS_IN_FLOOD)}… [cut]` : shown}`;
    }
    if (kept === 0) later(flush);
    if (!(text in held) && ++kept > KEPT) {
      for (const oldest in held) {
        omitted += held[oldest];
        delete held[oldest];
        break;
      }
    }
    held[text] = (held[text] ?? 0) + 1;
  };
  wrap(console, method, (native, self, args) => {
    if (now() - since > 1000) [since, passed] = [now(), 0];
    if (++passed <= MESSAGES_PER_SECOND) apply(native, self, withValuesSpelledOut(args));
    else holdBack(args);
  });
}

export function watchConsole() {
  for (const level of ["debug", "error", "info", "log"]) throttle(level, level);
  throttle("warn", "warning");
  throttle("trace", "log");
  for (const method of ["dir", "table"]) {
    wrap(console, method, (native, self, args) => apply(native, self, [prepared(args[0])]));
  }
  wrap(console, "assert", (native, self, args) => {
    for (let index = 1; !args[0] && index < args.length; index++) args[index] = prepared(args[index]);
    apply(native, self, args);
  });
  listen(window, "error", (/** @type {ErrorEvent} */ event) => reportThrown(event.error));
  listen(window, "unhandledrejection", (/** @type {PromiseRejectionEvent} */ event) =>
    reportThrown(event.reason),
  );
}
