// A web page in the pane, or the reason why it is not there.

import { notLoaded } from "./connection.js";
import { badge, button, byId, emptyState, h, iconButton } from "./dom.js";
import { drawLog, fillLogs } from "./log.js";
import { downTarget, setPane, state } from "./state.js";
import { health } from "./work.js";

/**
 * The page keeps its own origin, without which its modules and storage would break. That origin is
 * never the desk's, which refuses to be framed. It gets no popups, dialogs or downloads, and cannot
 * navigate the desk.
 */
const SANDBOX = "allow-scripts allow-forms allow-same-origin";

function reload() {
  const frame = byId("pane").querySelector("iframe");
  frame?.replaceWith(frame.cloneNode());
}

/** @type {(url: string, title: string, hidden?: boolean) => HTMLElement} */
function drawFrame(url, title, hidden) {
  const address = new URL(url);
  // A content security policy cannot name an IPv6 address.
  if (address.hostname === "[::1]") address.hostname = "localhost";
  const attributes = { sandbox: SANDBOX, referrerpolicy: "no-referrer", title, src: address.href };
  const why = "It could take the keyboard. It shows again when you post or leave the field.";
  return h(
    "div",
    "page",
    h("iframe", { ...attributes, hidden: hidden ? "hidden" : "" }),
    hidden && emptyState("note", "The page is hidden while you type", why),
  );
}

/** @type {(url: string, label?: string) => HTMLElement} */
function drawHeld(url, label) {
  const sealed = state.rooms?.some((room) => room.access === "sealed");
  const why = sealed
    ? "Your browser is not sealed, so a page runs here only when you ask."
    : "It was unloaded, and runs again when you ask.";
  const notice = emptyState("lock", "The page is not loaded", why);
  notice.append(button("button", () => setPane({ url, label }), "Load the page"));
  return notice;
}

/**
 * Where the browser would show an error page of its own, the target's log says more.
 * @param {Target} target
 * @returns {Content}
 */
function logContent(target) {
  const { name, url, detail } = target;
  const { tone, words } = health(target);
  const status = () => h("div", "row baseline", badge(`dot ${tone}`, words), h("p", "grow", detail));
  return {
    symbol: "server",
    title: name,
    subtitle: url,
    facts: [words, detail],
    draw: () => h("div", "content down", status(), drawLog(name)),
    fill: fillLogs,
  };
}

/**
 * @param {string} url
 * @param {Preview} preview
 * @returns {Content}
 */
export function pageContent(url, { label, held, hidden }) {
  const [title, down] = [label ?? "Page", downTarget(state.view)];
  if (down) return logContent(down);
  if (!state.view.activity) return { symbol: "time", title, subtitle: url, draw: notLoaded };
  if (held) return { symbol: "lock", title, subtitle: url, draw: () => drawHeld(url, label) };
  return {
    symbol: "globe",
    title,
    subtitle: url,
    facts: hidden,
    tool: () => iconButton("reload", "Reload the page", reload),
    draw: () => drawFrame(url, title, hidden),
  };
}
