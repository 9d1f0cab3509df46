// The room's flows, each with the verdict of its latest run.

import { getFile, post } from "./api.js";
import { notLoaded } from "./connection.js";
import { badge, button, byId, counted, emptyState, h, icon, time } from "./dom.js";
import { sync } from "./lists.js";
import { currentRoom, setPane, state } from "./state.js";

/** @param {Run} run */
export function verdict({ passed, steps, total_steps }) {
  if (passed) return `Passed ${counted(steps.length, "step")}`;
  return steps.length > 0
    ? `Failed at step ${steps.length} of ${total_steps}`
    : "Failed before its first step";
}

/**
 * A stale pass is not green, since it says nothing of the code as it is now.
 * @param {Run} run
 */
export function runBadges({ passed, stale, mocked, steps }) {
  const changed = steps.filter((step) => step.changed_pixels).length;
  return h(
    "div",
    "badges",
    passed ? badge(stale ? "" : "good", "Passed") : badge("bad", "Failed"),
    stale && badge("warn", "Stale"),
    mocked && badge("warn", "With mocks"),
    changed > 0 && badge("accent", `${counted(changed, "screenshot")} changed`),
  );
}

export const knownFlows = () => (Array.isArray(state.view.flows) ? state.view.flows : []);

/**
 * Why a flow cannot be run now, or else nothing.
 * @param {string} name
 */
export function obstacle(name) {
  if (state.view.running) return `${state.view.running.name} is running.`;
  if (currentRoom()?.access === "safe") return "A Safe room runs no flows.";
  const isFile = knownFlows().some((flow) => flow.name === name && !flow.saved);
  return isFile ? "It was run from a file, and is not saved in this room." : "";
}

/** @type {(room: string, name: string, words: string, obstacle: string, then?: () => void) => HTMLElement} */
export function runButton(room, name, words, obstacle, then) {
  const attributes = {
    "aria-label": `${words}: ${name}`,
    "aria-disabled": obstacle && "true",
    title: obstacle,
  };
  const run = () => post(room, "run-flow", { name }).then(then);
  return button({ class: "button acts", ...attributes }, run, icon("play"), words);
}

/** @param {{key: string, room: string, flow: FlowStatus, open: boolean, running: boolean, obstacle: string}} item */
function drawFlow({ room, flow: { name, last_run: run }, open, running, obstacle }) {
  const show = () => setPane({ flow: name });
  return h(
    "li",
    { class: "card flow", "aria-current": open ? "true" : "" },
    h(
      "div",
      "",
      h("div", "row baseline", h("h3", "grow line", name), run && time(run.created_at)),
      h("p", "quiet small line", running ? "Running…" : run ? verdict(run) : "Never run"),
    ),
    run && runBadges(run),
    h(
      "div",
      "row fill",
      run && button({ class: "button", "aria-label": `Steps of ${name}` }, show, "Steps"),
      runButton(room, name, run ? "Run again" : "Run", obstacle),
    ),
    obstacle && !state.view.running && h("p", "quiet small", obstacle),
  );
}

async function saveReport() {
  const name = `${currentRoom()?.name}-report.html`;
  const href = URL.createObjectURL(await getFile(state.view.id, "report"));
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

const save = button("button acts", saveReport, icon("download"), "Save the report");
byId("flows").prepend(save);

function whyEmpty() {
  const { flows } = state.view;
  if (!flows) return notLoaded();
  if (flows instanceof Error) return emptyState("alert", "The flows cannot be listed", flows.message);
  const advice = "A flow is browser steps that can be run again with no model. To save what was just done:";
  return emptyState("flow", "No flows yet", advice, "arc flow save NAME");
}

export function drawFlows() {
  const { id: room, pane, running, receipts } = state.view;
  const items = knownFlows().map((flow) => ({
    key: `${room} ${flow.name}`,
    room,
    flow,
    open: pane?.flow === flow.name,
    running: running?.name === flow.name,
    obstacle: obstacle(flow.name),
  }));
  sync(byId("flows-list"), items, drawFlow, whyEmpty);
  save.hidden = items.length === 0 && !receipts?.total;
}
