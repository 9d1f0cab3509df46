// What a reload would lose: the offers, the tab, and each room's pane, draft and filter.

import { state, viewOf, views } from "./state.js";

/** The tab's storage holds about five million. A longer file is read again when it is shown. */
const MAX_SAVED_CHARS = 100_000;

/** @type {(name: string, value: unknown) => unknown} */
const withoutLongText = (name, value) =>
  name === "text" && String(value).length > MAX_SAVED_CHARS ? undefined : value;

function save() {
  const rooms = [...views.values()].map(({ id, pane, draft, filter, unread, running }) => {
    return { id, pane, draft, filter, unread, running };
  });
  const saved = { tab: state.tab, offers: state.offers, rooms };
  sessionStorage.setItem(location.pathname, JSON.stringify(saved, withoutLongText));
}

// A hidden tab can be discarded without any further event.
document.addEventListener("visibilitychange", save);
addEventListener("pagehide", save);

const { rooms = [], ...rest } = JSON.parse(sessionStorage.getItem(location.pathname) ?? "{}");
Object.assign(state, rest);
for (const room of rooms) Object.assign(viewOf(room.id), room);
