// Targets, with their health and logs.

import { post } from "./api.js";
import { button, byId, counted, emptyState, followingEnd, h, sync } from "./dom.js";
import { currentRoom, loadActivity, setPane, state } from "./state.js";

/**
 * @param {Target} target
 * @returns {[tone: string, words: string]}
 */
function health({ state, healthy }) {
  if (state === "running") return healthy ? ["good", "Healthy"] : ["warn", "Unhealthy"];
  if (state === "backoff") return ["warn", "Restarting"];
  return state === "failed" ? ["bad", "Failed"] : ["", "Starting"];
}

/** @param {{room: string, target: Target}} item */
function drawTarget({ room, target }) {
  const { name, url, pid, restarts } = target;
  const [tone, words] = health(target);
  const stop = async () => {
    await post(room, "stop-target", { name });
    await loadActivity();
  };
  const facts = [pid && `pid ${pid}`, restarts > 0 && counted(restarts, "restart")]
    .filter(Boolean)
    .join(" · ");
  return h(
    "li",
    "card",
    h(
      "div",
      "",
      h("div", "row", h("h3", "grow line", name), h("span", `badge dot ${tone}`, words)),
      h("p", "mono quiet line", url),
    ),
    h("pre", {
      class: "log",
      tabindex: "0",
      role: "region",
      "aria-label": `Log of ${name}`,
      "data-target": name,
    }),
    h(
      "div",
      "row",
      h("p", "grow quiet small", facts),
      button({ class: "button", "aria-label": `View ${name}` }, () => setPane({ url, label: name }), "View"),
      button({ class: "button danger acts", "aria-label": `Stop ${name}` }, stop, "Stop"),
    ),
  );
}

/** @param {HTMLElement} log */
function fillLog(log) {
  const text = state.view.logs.get(log.dataset.target ?? "")?.join("\n") ?? "";
  // New text would end a selection that the operator is about to copy.
  const selection = getSelection();
  const selecting = selection && !selection.isCollapsed && log.contains(selection.anchorNode);
  if (log.textContent !== text && !selecting) followingEnd(log, () => log.replaceChildren(text));
}

function noTargets() {
  const advice = "A development server that an agent starts shows its health and its log here.";
  return currentRoom()?.access === "full"
    ? emptyState("server", "No servers running", advice)
    : emptyState(
        "server",
        "No servers running",
        `${advice} That takes Full Access:`,
        "arc room set --access full",
      );
}

export function drawWork() {
  const { id: room, activity } = state.view;
  const list = byId("work-list");
  const items = (activity?.targets ?? []).map((target) => ({ room, target }));
  sync(list, items, drawTarget, activity && noTargets);
  list.querySelectorAll("pre").forEach(fillLog);
}
