// What the page knows, and how it learns more. Views subscribe, and draw from `state` alone.

import { get, getRooms } from "./api.js";

export const RECEIPTS_AT_ONCE = 100;

/**
 * What is known of the room on show. It is replaced on a change of room, so that a late answer
 * lands in a view that nobody draws.
 * @param {string} id
 */
const emptyView = (id) => ({
  id,
  /** @type {Activity | undefined} */
  activity: undefined,
  /** @type {RoomEvent[] | undefined} */
  timeline: undefined,
  /** @type {Answers["receipts"] | undefined} */
  receipts: undefined,
  /** @type {Set<string | undefined>} The messages that were known when the receipts were asked for. */
  listedMessages: new Set(),
  receiptLimit: RECEIPTS_AT_ONCE,
  /** @type {Receipt | undefined} One that an agent pointed at, which may be older than those listed. */
  pointedAt: undefined,
  /** @type {string[] | Error | undefined} */
  documents: undefined,
  /** @type {Map<string, string[]>} */
  logs: new Map(),
});

export const state = {
  /** @type {"connecting" | "live" | "gone"} */
  connection: "connecting",
  /** @type {Room[] | undefined} */
  rooms: undefined,
  view: emptyView(location.hash.slice(1)),
  /** @type {Tab} */
  tab: "people",
  /** @type {Set<string>} Rooms with messages that the operator has not looked at. */
  unread: new Set(),
  /** @type {Map<string, Preview>} What each room has in its pane. */
  panes: new Map(),
  /** @type {RoomEvent[]} */
  offers: [],
};

export const currentRoom = () => state.rooms?.find((room) => room.id === state.view.id);

/** @type {(() => void)[]} */
const views = [];

/** @param {() => void} draw */
export const subscribe = (draw) => views.push(draw);

export function redraw() {
  for (const draw of views) draw();
}

/**
 * Wraps a loader so that a burst of calls costs two requests. Each call resolves once data newer
 * than the call has been drawn. A failure keeps the old data: the event stream reports a lost server.
 * @param {(view: typeof state.view) => Promise<unknown>} load
 * @returns {() => Promise<void>}
 */
function loader(load) {
  let last = Promise.resolve();
  let waiting = false;
  return () => {
    if (waiting) return last;
    waiting = true;
    const run = async () => {
      waiting = false;
      await load(state.view).catch(() => {});
      redraw();
    };
    last = last.then(run).catch(reportError);
    return last;
  };
}

export const loadRooms = loader(async () => {
  const before = state.view;
  const rooms = await getRooms();
  state.rooms = rooms.sort((a, b) => a.name.localeCompare(b.name));
  // A room that was entered meanwhile may be newer than this list.
  if (state.view === before && !currentRoom() && rooms[0]) enterRoom(rooms[0].id);
});

export const loadActivity = loader(async (view) => {
  view.activity = await get(view.id, "activity");
  if (state.tab !== "work") return;
  const names = view.activity.targets.map((target) => target.name);
  const logs = await Promise.all(names.map((name) => get(view.id, "logs", { name })));
  view.logs = new Map(names.map((name, index) => [name, logs[index] ?? []]));
});

export const loadTimeline = loader(async (view) => {
  view.timeline = await get(view.id, "timeline");
});

export const loadReceipts = loader(async (view) => {
  await loadTimeline();
  const known = new Set(view.timeline?.map((event) => event.message_id));
  view.receipts = await get(view.id, "receipts", { limit: String(view.receiptLimit) });
  view.listedMessages = known;
});

/** Walking a large folder is not free, so it is done only while its list is on show. */
export const loadDocuments = loader(async (view) => {
  if (state.tab === "files") view.documents = await get(view.id, "documents").catch((error) => error);
});

export async function loadEverything() {
  loadDocuments();
  await Promise.all([loadRooms(), loadActivity(), loadReceipts()]);
}

/** @param {string} id */
export async function enterRoom(id) {
  if (id === state.view.id) return;
  state.view = emptyView(id);
  state.unread.delete(id);
  history.replaceState(null, "", `#${id}`);
  redraw();
  await loadEverything();
}

/** @param {Tab} tab */
export function openTab(tab) {
  state.tab = tab;
  redraw();
  loadActivity();
  loadDocuments();
}

/** @param {Preview | undefined} preview What the pane of the room on show is to hold. */
export function setPane(preview) {
  if (preview) state.panes.set(state.view.id, preview);
  else state.panes.delete(state.view.id);
  redraw();
}
