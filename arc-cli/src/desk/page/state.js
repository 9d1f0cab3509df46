// What the page knows, and how it learns more. Views subscribe, and draw from `state` alone.

import { get, getRooms, orRefusal } from "./api.js";
import { guardingPointer } from "./pointer.js";

export const RECEIPTS_AT_ONCE = 100;
/** As many as the host keeps. */
const MAX_CALLS = 1000;

/**
 * What was last seen of one room, and what the operator has open there. What is `undefined` has not loaded.
 * @param {string} id
 */
const emptyView = (id) => ({
  id,
  /** @type {Activity | undefined} */
  activity: undefined,
  /** @type {Map<string, string[]>} */
  logs: new Map(),
  /** @type {Call[] | undefined} */
  calls: undefined,
  /** @type {RoomEvent[] | undefined} */
  timeline: undefined,
  /** @type {Answers["receipts"] | undefined} */
  receipts: undefined,
  receiptLimit: RECEIPTS_AT_ONCE,
  /** @type {Map<string, Receipt | Error>} Those that were asked for by their id. */
  receiptsById: new Map(),
  /** @type {Receipt | undefined} One that an agent pointed at, which may be older than those listed. */
  pointedAt: undefined,
  /** @type {string[] | Error | undefined} */
  documents: undefined,
  /** @type {FlowStatus[] | Error | undefined} */
  flows: undefined,
  /** @type {Map<string, Run[] | Error>} */
  runs: new Map(),
  /** @type {RoomEvent | undefined} The start of the run that is under way. */
  running: undefined,
  /** @type {Preview | undefined} */
  pane: undefined,
  draft: "",
  filter: "",
  /** Whether it has messages that the operator has not looked at. */
  unread: false,
});

/** @typedef {ReturnType<typeof emptyView>} View */

/** @type {Map<string, View>} */
export const views = new Map();

/** @param {string} id */
export function viewOf(id) {
  const view = views.get(id) ?? emptyView(id);
  views.set(id, view);
  return view;
}

export const state = {
  /** @type {"connecting" | "live" | "stalled" | "gone"} */
  connection: "connecting",
  /** @type {Room[] | undefined} */
  rooms: undefined,
  /** The room on show. */
  view: viewOf(location.hash.slice(1)),
  /** @type {Tab} */
  tab: "people",
  /** @type {RoomEvent[]} Oldest first. */
  offers: [],
};

/** @param {string} id */
export const roomById = (id) => state.rooms?.find((room) => room.id === id);
export const currentRoom = () => roomById(state.view.id);

/** Whether Arc has stopped answering, so that all on show is only what was last seen. */
export const isCutOff = () => state.connection === "stalled" || state.connection === "gone";

/** @type {(() => void)[]} */
const drawers = [];

/** @param {() => void} draw */
export const subscribe = (draw) => drawers.push(draw);

export function redraw() {
  guardingPointer(() => {
    for (const draw of drawers) draw();
  });
}

/**
 * Wraps a loader so that a burst of calls costs two requests. Each call resolves once data newer
 * than the call has been drawn. A failure keeps the old data: connection.js reports a lost server.
 * @param {(view: View) => Promise<unknown>} load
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

const sealedRooms = () => (state.rooms ?? []).filter((room) => room.access === "sealed").map(({ id }) => id);

/**
 * The operator's browser is not sealed, and any address may by now be a sealed target's. So while a
 * room is sealed, a page that would load again without a click waits for one.
 * @param {View} view
 */
function holdPage({ pane }) {
  if (pane?.url && sealedRooms().length > 0) pane.held = true;
}

export const loadRooms = loader(async () => {
  // A room that is first heard of during the request may be newer than its answer.
  const heardOf = [...views.keys(), ...state.offers.map((offer) => offer.room_id)];
  const rooms = await getRooms();
  const [wasListed, wereSealed] = [currentRoom(), sealedRooms()];
  state.rooms = rooms.sort((a, b) => a.name.localeCompare(b.name));
  if (sealedRooms().some((id) => !wereSealed.includes(id))) views.forEach(holdPage);
  for (const id of heardOf) if (!roomById(id)) forgetRoom(id);
  if (currentRoom()) {
    if (!wasListed) loadRoom();
  } else if (rooms[0] && heardOf.includes(state.view.id)) {
    enterRoom(rooms[0].id);
  }
});

/**
 * The target whose page the pane holds, unless it is running.
 * @param {View} view
 */
export function downTarget({ pane, activity }) {
  const port = pane?.url && Number(new URL(pane.url).port);
  const onPort = activity?.targets.filter((target) => target.port === port) ?? [];
  if (onPort.some((target) => target.state === "running")) return undefined;
  return onPort.find((target) => target.name === pane?.label) ?? onPort[0];
}

export const loadActivity = loader(async (view) => {
  view.activity = await get(view.id, "activity");
  const down = downTarget(view);
  if (down) holdPage(view);
  const names = view.activity.targets.map((target) => target.name);
  for (const name of view.logs.keys()) if (!names.includes(name)) view.logs.delete(name);
  for (const name of names) {
    if (state.tab === "work" || name === down?.name)
      view.logs.set(name, await get(view.id, "logs", { name }));
  }
});

export const loadCalls = loader(async (view) => {
  // Several calls can end in one millisecond, so the last one's is asked for again.
  const since = view.calls?.at(-1)?.at ?? "";
  const latest = await get(view.id, "calls", { since });
  view.calls = [...(view.calls ?? []).filter((call) => call.at < since), ...latest].slice(-MAX_CALLS);
});

export const loadTimeline = loader(async (view) => {
  view.timeline = await get(view.id, "timeline");
  const ended = view.timeline.some(({ run_id }) => run_id && run_id === view.running?.run_id);
  if (ended) view.running = undefined;
});

export const loadReceipts = loader(async (view) => {
  view.receipts = await get(view.id, "receipts", { limit: String(view.receiptLimit) });
});

export const loadFlows = loader(async (view) => {
  view.flows = await orRefusal(get(view.id, "flows"));
});

/** Walking a large folder is not free, so it is done only while its list is on show. */
export const loadDocuments = loader(async (view) => {
  if (state.tab === "files") view.documents = await orRefusal(get(view.id, "documents"));
});

/**
 * The run that the pane holds: the one that was chosen, or else the latest.
 * @param {View} view
 */
export function shownRun({ pane, runs }) {
  const kept = runs.get(pane?.flow ?? "");
  return Array.isArray(kept) ? kept.find((run) => !pane?.run_id || run.run_id === pane.run_id) : undefined;
}

export const loadPane = loader(async (view) => {
  const { id, pane } = view;
  if (pane?.path && pane.text === undefined) {
    const file = await orRefusal(get(id, "file", { name: pane.path }));
    Object.assign(pane, file instanceof Error ? { problem: file.message } : file);
  }
  if (pane?.flow) view.runs.set(pane.flow, await orRefusal(get(id, "runs", { name: pane.flow })));
  const screenshots = shownRun(view)?.steps.flatMap((step) => [step.artifact_id, step.compared_with]) ?? [];
  for (const name of [pane?.artifact_id, ...screenshots]) {
    if (!name || view.receiptsById.has(name)) continue;
    view.receiptsById.set(name, await orRefusal(get(id, "receipt", { name })));
  }
});

/** Resolves without the parts that read the work folder, which can be slow. */
async function loadRoom() {
  for (const load of [loadDocuments, loadFlows, loadPane]) load();
  await Promise.all([loadActivity(), loadCalls(), loadTimeline(), loadReceipts()]);
}

export const loadEverything = () => Promise.all([loadRooms(), loadRoom()]);

/**
 * A room that is made again has its old id, and must start empty. A late answer lands in the old view.
 * @param {string} id
 */
export function forgetRoom(id) {
  views.delete(id);
  state.rooms = state.rooms?.filter((room) => room.id !== id);
  state.offers = state.offers.filter((offer) => offer.room_id !== id);
  if (state.view.id === id) state.view = viewOf(id);
}

/** @param {string} id */
export async function enterRoom(id) {
  if (id === state.view.id) return;
  state.view = viewOf(id);
  state.view.unread = false;
  holdPage(state.view);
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
  if (tab === "flows") loadFlows();
}

/** @param {Preview | undefined} preview What the pane of the room on show is to hold. */
export function setPane(preview) {
  state.view.pane = preview && { ...preview, key: crypto.randomUUID() };
  redraw();
  loadPane();
  loadActivity();
}
