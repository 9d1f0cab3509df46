// Thins out a console flood where it starts. Each message that reaches DevTools costs far more than
// it cost the page, and a few hundred thousand would look like a frozen page.

import { apply, create, cut, later, now, report, wrap } from "./natives.js";

const MESSAGES_PER_SECOND = 100;
const MAX_STRING = 4000;
/** Of the messages that are held back, this many different ones are kept: the newest. */
const KEPT = 20;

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
      text += ` ${typeof arg === "object" && arg ? (arg.stack ?? "Object") : String(arg)}`;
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
    for (let index = 0; index < args.length; index++) {
      if (typeof args[index] === "string") args[index] = cut(args[index], 0, MAX_STRING);
    }
    if (now() - since > 1000) [since, passed] = [now(), 0];
    if (++passed <= MESSAGES_PER_SECOND) apply(native, self, args);
    else holdBack(args);
  });
}

export function throttleConsole() {
  for (const level of ["debug", "error", "info", "log"]) throttle(level, level);
  throttle("warn", "warning");
}
