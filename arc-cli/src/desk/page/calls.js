// What agents have called, and how each call ended.

import { notLoaded } from "./connection.js";
import { badge, counted, duration, emptyState, h, joined, region, time } from "./dom.js";
import { sync } from "./lists.js";
import { state } from "./state.js";

/** @param {Call[]} calls */
export function tally(calls) {
  const refused = calls.filter((call) => !call.ok).length;
  const tokens = calls.reduce((sum, call) => sum + call.tokens, 0);
  return joined(counted(calls.length, "call"), refused && `${refused} refused`, counted(tokens, "token"));
}

/**
 * In a list that is `brief`, the style sheet leaves out what is `extra`.
 * @param {Call} call
 */
export function drawCall({ at, agent, tool, code, tokens, ms, summary }) {
  const heading = h(
    "div",
    "row baseline",
    h("p", "grow line", h("span", "extra quiet", `${agent} `), h("strong", "", tool)),
    h("p", "cost", counted(tokens, "token"), h("span", "extra", ` · ${duration(ms)} · `, time(at))),
  );
  const asked = summary && h("p", { class: "mono quiet asked", title: summary }, summary);
  return h("li", "call", heading, asked, code && badge("bad", `Refused: ${code}`));
}

const noCalls = () => emptyState("pulse", "No calls", "The record has the room's latest 1,000 calls.");

/**
 * @param {string | undefined} agent Whose calls, unless they are everybody's.
 * @returns {Content}
 */
export function callsContent(agent) {
  const calls = state.view.calls?.filter((call) => agent === undefined || call.agent === agent);
  /** @type {Map<string, number>} */
  const atOnce = new Map();
  const items = (calls ?? []).map((call) => {
    atOnce.set(call.at, (atOnce.get(call.at) ?? 0) + 1);
    return { ...call, key: `${call.at} ${atOnce.get(call.at)}` };
  });
  return {
    symbol: "pulse",
    title: agent === undefined ? "All calls" : `Calls of ${agent}`,
    subtitle: calls && tally(calls),
    draw: () => region("Calls, newest first", h("ol", "calls")),
    fill(pane) {
      const list = pane.querySelector("ol");
      if (list) sync(list, items.toReversed(), drawCall, calls ? noCalls : notLoaded);
    },
  };
}
