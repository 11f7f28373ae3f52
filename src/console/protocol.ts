// The WebSocket API, as docs/console.md gives it. The page shares this file, so it uses nothing of Node's.
import type { Claim, Ruling } from "../core/claims.js";
import type { Diagram } from "../core/drawing.js";
import type { Subgoal } from "../core/effects.js";
import type { News, Signals } from "../core/news.js";
import type { CellStatus, Order } from "../core/operator.js";
import type { Track } from "../core/progress.js";
import type { ScopePath } from "../core/trail.js";

export const PROTOCOL = 1;
export const SOCKET_PATH = "/ws";
export const SUBPROTOCOL = `pawl.v${PROTOCOL}`;
/** A browser can set no header on a WebSocket, so it offers its token as a second subprotocol, in base64url. */
export const TOKEN_PREFIX = "pawl.token.";
/** A camera whose newest picture is older than this is shown as stale. */
export const STALE_SECONDS = 1;

export interface VerdictNews {
  readonly type: "verdict";
  /** Its pictures carry the same `id`. */
  readonly id: number;
  readonly at: number;
  readonly lookedAt: number;
  readonly subgoal: Subgoal;
  readonly claims: readonly Claim[];
  readonly ruling: Ruling;
  readonly pictures: readonly { readonly camera: string; readonly tracks: readonly Track[] }[];
}

/** The news that a person reads. Of a workflow's nodes, that is those which fail. */
export type Entry =
  | VerdictNews
  | Extract<
      News,
      { type: "task" | "subgoal" | "trigger" | "recovery" | "note" | "fault" | "result" | "order" | "node" }
    >;

export interface DrawnWorkflow {
  readonly name: string;
  readonly scopes: readonly Diagram[];
  readonly path: readonly ScopePath[];
}

export type Sample = Omit<Signals, "type" | "tool">;

export interface Latency {
  readonly at: number;
  readonly seconds: number;
}

export interface PolicyCall {
  readonly id: number;
  readonly at: number;
  readonly prompt: string;
  readonly state: Readonly<Record<string, readonly number[]>>;
  readonly keys: readonly string[];
}

/** In the cell's seconds; absent until the first arrives. */
export interface Ages {
  readonly joints?: number | undefined;
  readonly cameras: readonly { readonly name: string; readonly seconds?: number | undefined }[];
}

/** Sent from the reflex's own thread, so that it falls silent if that does. */
export interface Pulse {
  readonly type: "pulse";
  readonly beat: number;
  readonly at: number;
  readonly ages: Ages;
  readonly signals: readonly Sample[];
  readonly latencies: readonly Latency[];
  /** The newest call since the last pulse. */
  readonly policy?: PolicyCall | undefined;
  /** The workflow's whole path, if it has grown since the last pulse. */
  readonly path?: readonly ScopePath[] | undefined;
}

export interface Hello {
  readonly type: "hello";
  readonly protocol: number;
  readonly beat: number;
  readonly cameras: readonly { readonly name: string; readonly mount: "scene" | "wrist" }[];
  readonly status: CellStatus;
  readonly verdict?: VerdictNews | undefined;
  readonly policy?: PolicyCall | undefined;
  readonly workflow?: DrawnWorkflow | undefined;
  readonly faults: readonly Extract<Entry, { type: "fault" }>[];
  readonly news: readonly Entry[];
  readonly signals: readonly Sample[];
  readonly latencies: readonly Latency[];
}

export interface Failure {
  readonly code: string;
  readonly message: string;
}

export type Answered =
  { readonly ok: true; readonly message: string } | { readonly ok: false; readonly error: Failure };

export type Reply = { readonly type: "reply"; readonly id?: number | undefined } & Answered;

export type ServerMessage =
  | Hello
  | Pulse
  | Reply
  | { readonly type: "status"; readonly status: CellStatus }
  | { readonly type: "workflow"; readonly workflow?: DrawnWorkflow | undefined }
  | { readonly type: "news"; readonly news: Entry };

export type ClientMessage =
  | { readonly type: "watch"; readonly pictures: boolean }
  /** With the latest `beat` that the client has heard, an order that was held up on its way is refused. */
  | ({ readonly type: "order"; readonly id?: number | undefined; readonly beat?: number | undefined } & Order);

export type PictureLabel = { readonly camera: string; readonly at: number } & (
  | { readonly role: "live" }
  | { readonly role: "policy"; readonly id: number; readonly key: string }
  | { readonly role: "before" | "after"; readonly id: number }
);

/** A binary message is the header's length in four bytes, big-endian, then the header as JSON, then the file. */
export type PictureHeader = PictureLabel & {
  readonly mime: "image/jpeg" | "image/png";
  /** Of the source, in which tracks are given; a JPEG may be smaller. */
  readonly width: number;
  readonly height: number;
};
