// Agents and their browser sessions.

import { post } from "./api.js";
import { button, byId, emptyState, h, icon, sync, time } from "./dom.js";
import { currentRoom, loadActivity, state } from "./state.js";

/** Each agent with its session. Those that hold a browser come first. */
export function people() {
  const { agents = [], sessions = [] } = state.view.activity ?? {};
  const names = new Set([...sessions.map((session) => session.agent), ...agents.map((agent) => agent.name)]);
  return [...names].map((name) => {
    const session = sessions.find((held) => held.agent === name);
    return {
      room: state.view.id,
      name,
      agent: agents.find((agent) => agent.name === name),
      page: session && { url: session.url, title: session.title },
      budget: currentRoom()?.budget,
    };
  });
}

/** @param {ReturnType<typeof people>[number]} person */
function drawPerson({ room, name, agent, page, budget }) {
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
  const initial = h("span", { class: "avatar", "aria-hidden": "true" }, [...name][0]?.toUpperCase());
  return h(
    "li",
    "card",
    h("div", "row", initial, names),
    agent?.spent && budget ? spending(agent.spent, budget) : null,
    browser,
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

export function drawPeople() {
  sync(byId("people-list"), people(), drawPerson, state.view.activity && nobody);
}
