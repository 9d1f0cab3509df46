// The list of rooms, and the header of the one on show.

import { post } from "./api.js";
import { button, byId, counted, emptyState, h, icon, sync } from "./dom.js";
import { currentRoom, enterRoom, state, subscribe } from "./state.js";

/** @param {{room: Room, current: boolean, unread: boolean, namesake: boolean}} item */
function drawRoom({ room, current, unread, namesake }) {
  const parent = namesake && room.workspace.split("/").at(-2);
  const entry = button(
    { class: "room", title: room.workspace, "aria-current": current ? "page" : "" },
    () => enterRoom(room.id),
    icon("folder"),
    h("span", "grow line", parent && h("span", "quiet", `${parent}/`), room.name),
    unread && h("span", { class: "unread", role: "img", "aria-label": "New messages" }),
    room.access === "full" && h("span", "badge warn", "Full"),
  );
  return h("li", "", entry);
}

/** @param {Room} room */
function drawHeader(room) {
  const full = room.access === "full";
  const meaning = full
    ? "Agents may start servers and use the browser"
    : "Agents may read, and start nothing";
  const badges = h(
    "div",
    "badges",
    h(
      "span",
      { id: "access", class: `badge ${full ? "warn" : "good"}`, title: meaning },
      full ? "Full Access" : "Safe",
    ),
    room.auto_preview && h("span", "badge", "Auto-preview"),
    !room.folder && h("span", "badge", "Folder off"),
    room.budget !== null && h("span", "badge", `${counted(room.budget, "token")} a turn`),
  );
  const makeSafe = button(
    { class: "button acts", title: "Stops this room's targets and closes its browsers" },
    () => post(room.id, "make-safe"),
    icon("shield"),
    "Back to Safe",
  );
  const names = h(
    "div",
    "grow",
    h("div", "row", h("h1", "line", room.name), badges),
    h("p", { class: "mono quiet line", title: `Room ${room.id}` }, room.workspace),
  );
  return h("div", "row", names, full && makeSafe);
}

byId("no-room").append(
  emptyState(
    "folder",
    "No rooms yet",
    "A room is a work folder and its settings. Make one from inside a folder:",
    "arc room set --access safe",
  ),
);

/** @type {string | undefined} */
let scrolledTo;

subscribe(() => {
  const [rooms, room] = [state.rooms ?? [], currentRoom()];
  const items = rooms.map((other, index) => ({
    room: other,
    current: other === room,
    unread: state.unread.has(other.id),
    namesake: [rooms[index - 1]?.name, rooms[index + 1]?.name].includes(other.name),
  }));
  sync(byId("rooms"), items, drawRoom);
  if (room?.id !== scrolledTo)
    byId("rooms").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  scrolledTo = room?.id;
  sync(byId("room-header"), room ? [room] : [], drawHeader);
  byId("no-room").hidden = state.rooms?.length !== 0;
  byId("room").hidden = byId("rail").hidden = rooms.length === 0;
});
