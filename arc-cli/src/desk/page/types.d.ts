// The JSON that api.rs sends.

type Tab = "people" | "work" | "receipts" | "files";

interface Room {
  id: string;
  name: string;
  workspace: string;
  access: "safe" | "full";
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
  pid?: number;
  state: "starting" | "running" | "backoff" | "failed";
  healthy: boolean;
  restarts: number;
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
}

/** Exactly one of `url`, `artifact_id` and `path` is set. */
interface Preview {
  url?: string;
  artifact_id?: string;
  path?: string;
  text?: string;
  label?: string;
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
}

/** What each of a room's GET routes answers. */
interface Answers {
  activity: Activity;
  timeline: RoomEvent[];
  logs: string[];
  receipts: { newest: Receipt[]; total: number };
  receipt: Receipt;
  documents: string[];
  file: { path: string; text: string };
}
