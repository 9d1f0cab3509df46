// Targets, with their health and logs.

import { post } from "./api.js";
import { notLoaded } from "./connection.js";
import { badge, button, byId, counted, emptyState, h, joined } from "./dom.js";
import { sync } from "./lists.js";
import { drawLog, fillLogs } from "./log.js";
import { currentRoom, isCutOff, loadActivity, setPane, state } from "./state.js";

/** @type {Record<Target["state"] | "unhealthy", {tone: string, words: string}>} */
const HEALTH = {
  starting: { tone: "", words: "Starting" },
  running: { tone: "good", words: "Healthy" },
  unhealthy: { tone: "warn", words: "Unhealthy" },
  backoff: { tone: "warn", words: "Restarting" },
  failed: { tone: "bad", words: "Failed" },
};

/** @param {Target} target */
export function health({ state, healthy }) {
  const seen = HEALTH[state === "running" && !healthy ? "unhealthy" : state];
  // Health that was true a while ago must not pass for current.
  return isCutOff() ? { tone: "", words: `Was ${seen.words.toLowerCase()}` } : seen;
}

/** @param {{key: string, room: string, target: Target, health: ReturnType<typeof health>}} item */
function drawTarget({ room, target, health: { tone, words } }) {
  const { name, url, pid, restarts, detail, warnings = [] } = target;
  /** @type {(words: string, more: string, action: () => unknown) => HTMLElement} */
  const control = (words, more, action) =>
    button({ class: `button ${more}`, "aria-label": `${words} ${name}` }, action, words);
  const view = () => {
    // A restart can change the address.
    const now = state.view.activity?.targets.find((other) => other.name === name);
    setPane({ url: now?.url, label: name });
  };
  const problems = joined(detail, ...warnings);
  return h(
    "li",
    "card",
    h(
      "div",
      "",
      h("div", "row", h("h3", "grow line", name), badge(`dot ${tone}`, words)),
      h("p", "mono quiet line", url),
    ),
    h(
      "div",
      "row fill",
      control("View", "", view),
      control("Restart", "acts", () => post(room, "restart-target", { name }).then(loadActivity)),
      control("Stop", "danger acts", () => post(room, "stop-target", { name }).then(loadActivity)),
    ),
    drawLog(name),
    problems && h("p", `small toned ${tone === "bad" ? tone : "warn"}`, problems),
    h(
      "p",
      "quiet small",
      joined(pid ? `pid ${pid}` : "No process", restarts && counted(restarts, "restart")),
    ),
  );
}

function noTargets() {
  const advice = "A development server that an agent starts shows its health and its log here.";
  return currentRoom()?.access === "safe"
    ? emptyState(
        "server",
        "No servers running",
        `${advice} That takes more access:`,
        "arc room set --access sealed",
      )
    : emptyState("server", "No servers running", advice);
}

export function drawWork() {
  const { id: room, activity } = state.view;
  const list = byId("work-list");
  const items = (activity?.targets ?? []).map((target) => {
    return { key: `${room} ${target.name}`, room, target, health: health(target) };
  });
  sync(list, items, drawTarget, activity ? noTargets : notLoaded);
  fillLogs(list);
}
