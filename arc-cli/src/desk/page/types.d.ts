// The JSON that api.rs sends, and the types that the scripts share.

type Tab = "people" | "work" | "flows" | "receipts" | "files";

interface Room {
  id: string;
  name: string;
  workspace: string;
  access: "safe" | "sealed" | "full";
  /** Processes that lost their access have yet to end. */
  stopping: boolean;
  reach: number[];
  share: string[];
  auto_preview: boolean;
  folder: boolean;
  budget: number | null;
}

interface Agent {
  name: string;
  last_tool: string;
  last_call: string;
  spent: number;
}

interface Session {
  agent: string;
  /** Empty while the browser starts. */
  url: string;
  title: string;
}

interface Target {
  name: string;
  url: string;
  port: number;
  pid?: number;
  state: "starting" | "running" | "backoff" | "failed";
  healthy: boolean;
  restarts: number;
  detail?: string;
  warnings?: string[];
}

interface Call {
  at: string;
  agent: string;
  tool: string;
  ok: boolean;
  code?: string;
  tokens: number;
  ms: number;
  summary: string;
}

interface Activity {
  agents: Agent[];
  sessions: Session[];
  targets: Target[];
}

interface Receipt {
  artifact_id: string;
  sha256: string;
  media_type: string;
  bytes: number;
  width: number;
  height: number;
  alt: string;
  description?: string;
  created_at: string;
  message_id: string;
  agent: string;
  url?: string;
  title?: string;
  console_errors?: number;
  blocked_requests?: number;
  overflows_horizontally?: boolean;
  cut_at?: number;
  visible_percent?: number;
  viewport?: { width: number; height: number };
  conditions?: { mocks?: Mock[]; [name: string]: unknown };
  lifted_conditions?: string[];
  failed_requests?: number;
  mocked_requests?: number;
}

interface Mock {
  url: string;
  method?: string;
  status?: number;
  content_type?: string;
  /** In seconds. */
  delay?: number;
}

interface Failure {
  code: string;
  message: string;
}

interface Step {
  action: string;
  summary: string;
  ok: boolean;
  ms: number;
  error?: Failure;
  artifact_id?: string;
  compared_with?: string;
  changed_pixels?: number;
  regions?: { x: number; y: number; width: number; height: number }[];
}

interface Run {
  run_id: string;
  name: string;
  passed: boolean;
  stale: boolean;
  commit?: string;
  uncommitted_changes?: boolean;
  mocked?: boolean;
  reused_targets?: string[];
  created_at: string;
  ms: number;
  total_steps: number;
  steps: Step[];
  error?: Failure;
  console?: { level: string; text: string }[];
  failed_requests?: { method: string; url: string; status?: number; error?: string; mocked?: boolean }[];
  server_logs?: { target: string; lines: string[] }[];
}

interface FlowStatus {
  name: string;
  saved: boolean;
  last_run?: Run;
}

/** What a pane holds. One of `url`, `artifact_id`, `path`, `flow` and `calls` is set. */
interface Preview {
  url?: string;
  artifact_id?: string;
  path?: string;
  text?: string;
  label?: string;
  // The rest is the page's own.
  flow?: string;
  run_id?: string;
  calls?: { agent?: string };
  /** Differs each time that something is opened. */
  key?: string;
  /** Why the file could not be read again. */
  problem?: string;
  /** The page loads only once the operator asks for it. */
  held?: boolean;
  /** The page is not displayed until the operator stops typing. */
  hidden?: boolean;
}

/** Any event. Which of the optional fields it has depends on its `type`. */
interface RoomEvent extends Preview {
  type: string;
  room_id: string;
  at: string;
  message_id?: string;
  agent?: string;
  name?: string;
  detail?: string;
  title?: string;
  reason?: string;
  alt?: string;
  verb?: string;
  tab?: Tab;
  presentation?: "offered" | "opened";
  passed?: boolean;
  /** Of a saved artifact. Null once that has been removed. */
  receipt?: Receipt | null;
}

/** What each of a room's GET routes answers. */
interface Answers {
  activity: Activity;
  timeline: RoomEvent[];
  logs: string[];
  calls: Call[];
  flows: FlowStatus[];
  runs: Run[];
  receipts: { newest: Receipt[]; total: number };
  receipt: Receipt;
  documents: string[];
  file: { path: string; text: string };
}

/** How the pane shows one kind of preview. It is drawn again when its JSON changes. */
interface Content {
  symbol: import("./dom.js").Icon;
  title: string;
  subtitle?: string;
  /** All else that `draw` and `tool` depend on. */
  facts?: unknown;
  /** A button for the header. */
  tool?: () => HTMLElement;
  draw: () => HTMLElement | undefined;
  /** Updates the parts that keep their own place, such as a log. */
  fill?: (pane: HTMLElement) => void;
}
