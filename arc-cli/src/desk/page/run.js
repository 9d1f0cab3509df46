// One run of a flow in the pane: its steps, why it failed, and what changed in its screenshots.

import { drawComparison } from "./compare.js";
import { notLoaded } from "./connection.js";
import { button, counted, duration, emptyState, h, icon, joined, region, time } from "./dom.js";
import { obstacle, runBadges, runButton, verdict } from "./flows.js";
import { findings, missingImage, thumbnail } from "./receipts.js";
import { loadPane, redraw, shownRun, state } from "./state.js";

const STALE = "The flow or the work folder has changed since, so this says nothing of the code as it is now.";

/**
 * The error, and then what the page and the servers had reported.
 * @param {Run} run
 */
function drawFailure(run) {
  const error = run.error ?? run.steps.at(-1)?.error;
  const requests = run.failed_requests?.map(({ method, url, status, error, mocked }) =>
    joined(`${method} ${url}`, status ?? error, mocked && "mocked"),
  );
  const [headline, ...rest] = `${error?.code}: ${error?.message}`.split("\n");
  const reports = [
    { title: "The rest of the error", lines: rest },
    { title: "Console", lines: run.console?.map(({ level, text }) => `${level}: ${text}`) },
    { title: "Failed requests", lines: requests },
    ...(run.server_logs ?? []).map(({ target, lines }) => ({ title: `Log of ${target}`, lines })),
  ];
  const parts = reports
    .filter(({ lines }) => lines?.length)
    .map(({ title, lines }) => h("details", "", h("summary", "", title), h("pre", "", lines?.join("\n"))));
  return h("div", "failure", h("p", "notice bad", headline), ...parts);
}

/** @param {Step} step */
function caption({ ok, changed_pixels, regions = [] }) {
  if (!ok) return "The page when the step failed.";
  if (changed_pixels === undefined) return "Not compared with an earlier run.";
  if (changed_pixels === 0) return "The same as in the last passing run.";
  return `${counted(changed_pixels, "pixel")} changed in ${counted(regions.length, "region")} since the last passing run.`;
}

/** @param {Step} step */
function drawScreenshot(step) {
  const { id: room, receiptsById } = state.view;
  const [before, after] = [step.compared_with, step.artifact_id].map((id) => receiptsById.get(id ?? ""));
  if (!after) return null;
  if (after instanceof Error) return missingImage(after);
  const earlier = step.changed_pixels ? before : undefined;
  const picture =
    earlier && !(earlier instanceof Error)
      ? drawComparison(room, earlier, after, step.regions ?? [])
      : thumbnail(room, after.artifact_id, after.alt);
  const lost = earlier instanceof Error && " The earlier screenshot has been removed.";
  return h("div", "screenshot", h("p", "quiet small", caption(step), lost), picture, findings(after));
}

/** @type {(run: Run, step: Step) => HTMLElement} */
function drawStep(run, step) {
  const outcome = { class: `marker ${step.ok ? "good" : "bad"}`, role: "img" };
  const mark = h(
    "span",
    { ...outcome, "aria-label": step.ok ? "Done" : "Failed" },
    icon(step.ok ? "check" : "close"),
  );
  const words = h("p", "grow", h("strong", "", step.action), " ", h("span", "mono quiet", step.summary));
  const heading = h("div", "row baseline", words, h("p", "cost", duration(step.ms)));
  return h("li", "step", mark, h("div", "grow", heading, !step.ok && drawFailure(run), drawScreenshot(step)));
}

/** @param {Run} run */
function circumstances({ ms, commit, uncommitted_changes, reused_targets }) {
  const changes =
    uncommitted_changes === undefined ? " with any uncommitted changes" : " with uncommitted changes";
  return joined(
    duration(ms),
    commit && `commit ${commit.slice(0, 10)}${uncommitted_changes === false ? "" : changes}`,
    reused_targets && `${reused_targets.join(", ")} not restarted`,
  );
}

/** @param {string | undefined} runId Nothing stands for the latest, whichever that comes to be. */
function choose(runId) {
  if (state.view.pane) state.view.pane.run_id = runId;
  redraw();
  loadPane();
}

/** @type {(runs: Run[], shown: Run | undefined) => HTMLElement} */
function drawHistory(runs, shown) {
  const entries = runs.map(({ run_id, passed, created_at }) => {
    const attributes = {
      class: `badge ${passed ? "good" : "bad"}`,
      "aria-label": `${passed ? "Passed" : "Failed"} run ${run_id}`,
      "aria-current": run_id === shown?.run_id ? "true" : "",
    };
    return button(attributes, () => choose(run_id), icon(passed ? "check" : "close"), time(created_at));
  });
  return h("div", { class: "badges runs", role: "group", "aria-label": "Runs, newest first" }, ...entries);
}

/** @param {Run} run */
function drawRun(run) {
  const unreached = run.total_steps - run.steps.length;
  return h(
    "div",
    // Another run is another part, which shares no buttons or sliders with this one.
    { class: "run", role: "group", "aria-label": `Run ${run.run_id}` },
    h(
      "div",
      "",
      h("div", "row wrap", h("h3", "", verdict(run)), runBadges(run)),
      h("p", "quiet small", circumstances(run)),
    ),
    run.stale && h("p", "notice warn", STALE),
    run.error && drawFailure(run),
    h("ol", "", ...run.steps.map((step) => drawStep(run, step))),
    unreached > 0 && h("p", "quiet small", `${counted(unreached, "step")} not reached.`),
  );
}

/**
 * @param {string} flow
 * @returns {Content}
 */
export function runContent(flow) {
  const { id: room, runs, receiptsById, running } = state.view;
  const [kept, run, blocked] = [runs.get(flow), shownRun(state.view), obstacle(flow)];
  const screenshots = run?.steps.flatMap((step) => [step.artifact_id, step.compared_with]);
  const draw = () => {
    if (!kept) return notLoaded();
    if (kept instanceof Error) return emptyState("alert", "It cannot be shown", kept.message);
    const absent = emptyState(
      "flow",
      "No such run is kept",
      "It was cut short, or later runs have replaced it.",
    );
    return region("Run", kept.length > 1 && drawHistory(kept, run), run ? drawRun(run) : absent);
  };
  return {
    symbol: "flow",
    title: flow,
    subtitle: running?.name === flow ? "Running…" : run?.run_id,
    facts: [kept, run?.run_id, blocked, screenshots?.map((id) => receiptsById.get(id ?? ""))],
    tool: () => runButton(room, flow, "Run again", blocked, () => choose(undefined)),
    draw,
  };
}
