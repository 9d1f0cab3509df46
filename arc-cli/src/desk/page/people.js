// Agents and their browser sessions.

import { post } from "./api.js";
import { drawCall, tally } from "./calls.js";
import { notLoaded } from "./connection.js";
import { button, byId, emptyState, h, icon, time } from "./dom.js";
import { sync } from "./lists.js";
import { currentRoom, loadActivity, setPane, state } from "./state.js";

const LATEST_CALLS = 4;

/** Each agent with its session and its calls. They are in order of name, so that no card jumps. */
export function people() {
  const { id: room, activity: { agents = [], sessions = [] } = {}, calls = [] } = state.view;
  const names = new Set([...sessions.map((session) => session.agent), ...agents.map((agent) => agent.name)]);
  return [...names].sort().map((name) => {
    const session = sessions.find((held) => held.agent === name);
    const own = calls.filter((call) => call.agent === name);
    return {
      key: `${room} ${name}`,
      room,
      name,
      agent: agents.find((agent) => agent.name === name),
      page: session && { url: session.url, title: session.title },
      budget: currentRoom()?.budget,
      latest: own.slice(-LATEST_CALLS).reverse(),
      totals: tally(own),
    };
  });
}

/** @param {ReturnType<typeof people>[number]} person */
function drawPerson({ room, name, agent, page, budget, latest, totals }) {
  const close = async () => {
    await post(room, "close-session", { name });
    await loadActivity();
  };
  const names = h(
    "div",
    "grow",
    h("div", "row baseline", h("h3", "grow line", name), agent && time(agent.last_call)),
    agent && h("p", "mono quiet line", agent.last_tool),
  );
  const browser =
    page &&
    h(
      "div",
      "session",
      h(
        "div",
        "row",
        icon("globe"),
        h("p", "grow line", page.title || (page.url ? "Untitled page" : "Starting")),
      ),
      h("p", { class: "mono quiet line", title: page.url }, page.url),
      button({ class: "button acts", "aria-label": `Close browser of ${name}` }, close, "Close browser"),
    );
  const showCalls = () => setPane({ calls: { agent: name } });
  const allCalls = button({ class: "button", "aria-label": `Calls of ${name}` }, showCalls, "Calls");
  const initial = h("span", { class: "avatar", "aria-hidden": "true" }, [...name][0]?.toUpperCase());
  return h(
    "li",
    "card",
    h("div", "row", initial, names),
    agent?.spent && budget ? spending(agent.spent, budget) : null,
    browser,
    latest.length > 0 && h("ol", "calls brief", ...latest.map(drawCall)),
    latest.length > 0 && h("div", "row", h("p", "grow quiet small", totals), allCalls),
  );
}

/**
 * @param {number} spent
 * @param {number} budget
 */
function spending(spent, budget) {
  const words = `${spent.toLocaleString()} of ${budget.toLocaleString()} tokens this turn`;
  const bar = h("progress", { value: String(spent), max: String(budget), "aria-label": "Budget spent" });
  return h("div", "", bar, h("p", "quiet small", words));
}

const nobody = () =>
  emptyState(
    "person",
    "No agents yet",
    "An agent is listed from its first tool call, along with its browser if it opens one.",
  );

// Those of agents who have left are in no card.
const everyCall = button("button", () => setPane({ calls: {} }), icon("pulse"), "All calls in this room");
byId("people").prepend(everyCall);

export function drawPeople() {
  const { activity, calls } = state.view;
  sync(byId("people-list"), people(), drawPerson, activity ? nobody : notLoaded);
  everyCall.hidden = !calls?.length;
}
