// The list of rooms, and the header of the one on show.

import { post } from "./api.js";
import { badge, button, byId, counted, emptyState, h, icon } from "./dom.js";
import { sync } from "./lists.js";
import { currentRoom, enterRoom, loadRooms, state, subscribe, views } from "./state.js";

const ACCESS = {
  safe: { tone: "good", name: "Safe", meaning: "Agents may read, and start nothing" },
  sealed: {
    tone: "accent",
    name: "Sealed",
    meaning: "Agents may start servers and use the browser, inside a seal",
  },
  full: { tone: "warn", name: "Full Access", meaning: "Agents may start servers and use the browser" },
  stopping: { tone: "warn", name: "Stopping", meaning: "Servers and browsers from before are still ending" },
};

/**
 * A room is not called Safe or Sealed while anything that it started before still runs.
 * @param {Room} room
 */
const accessOf = ({ access, stopping }) => ACCESS[stopping && access !== "full" ? "stopping" : access];

/** @param {{key: string, room: Room, current: boolean, unread?: boolean, namesake: boolean}} item */
function drawRoom({ room, current, unread, namesake }) {
  const parent = namesake && room.workspace.split("/").at(-2);
  const access = accessOf(room);
  const entry = button(
    { class: "room", title: room.workspace, "aria-current": current ? "page" : "" },
    () => enterRoom(room.id),
    icon("folder"),
    h("span", "grow line", parent && h("span", "quiet", `${parent}/`), room.name),
    unread && h("span", { class: "unread", role: "img", "aria-label": "New messages" }),
    access !== ACCESS.safe && badge(access.tone, access.name.replace(" Access", "")),
  );
  return h("li", "", entry);
}

/**
 * What the seal lets through. Sealing shares every toolchain that it finds, so the paths are folded away.
 * @param {Room} room
 */
function drawSeal({ reach, share }) {
  const ports = reach.length > 0 ? `port${reach.length > 1 ? "s" : ""} ${reach.join(", ")}` : "no port";
  const paths = h("ul", "mono", ...share.map((path) => h("li", "", path)));
  return h(
    "div",
    { id: "seal", class: "row wrap small" },
    h("p", "row", icon("lock"), `Reaches ${ports} outside the room`),
    share.length > 0 &&
      h("details", "", h("summary", "", `Reads ${counted(share.length, "shared path")}`), paths),
  );
}

/** @param {Room} room */
function drawHeader(room) {
  const { tone, name, meaning } = accessOf(room);
  const badges = h(
    "div",
    "badges",
    h("span", { id: "access", class: `badge ${tone}`, title: meaning }, name),
    room.auto_preview && badge("", "Auto-preview"),
    !room.folder && badge("", "Folder off"),
    room.budget !== null && badge("", `${counted(room.budget, "token")} a turn`),
  );
  const makeSafe = button(
    { class: "button acts", title: "Stops this room's targets and closes its browsers" },
    () => post(room.id, "make-safe").then(loadRooms),
    icon("shield"),
    "Back to Safe",
  );
  const names = h(
    "div",
    "grow",
    h("div", "row wrap", h("h1", "line", room.name), badges),
    h("p", { class: "mono quiet line", title: `Room ${room.id}` }, room.workspace),
  );
  const top = h("div", "row", names, room.access !== "safe" && makeSafe);
  return h("div", "", top, room.access === "sealed" && drawSeal(room));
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
    key: other.id,
    room: other,
    current: other === room,
    unread: views.get(other.id)?.unread,
    namesake: [rooms[index - 1]?.name, rooms[index + 1]?.name].includes(other.name),
  }));
  sync(byId("rooms"), items, drawRoom);
  if (room?.id !== scrolledTo)
    byId("rooms").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  scrolledTo = room?.id;
  sync(byId("room-header"), room ? [{ ...room, key: room.id }] : [], drawHeader);
  byId("no-room").hidden = state.rooms?.length !== 0;
  byId("room").hidden = byId("rail").hidden = rooms.length === 0;
});
