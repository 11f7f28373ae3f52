import type { Claim, Ruling } from "../core/claims.js";
import type { LookRequest } from "../core/evidence.js";
import type { Camera, Intrinsics } from "../core/frames.js";
import type { Pose } from "../core/geometry.js";
import type { News } from "../core/news.js";
import type { Appearance } from "../core/pixels.js";
import type { Track } from "../core/progress.js";
import type { ReflexRequest } from "../core/reflex.js";
import type { Meanings } from "../evidence/meaning.js";
import type { Lapses } from "../evidence/panel.js";
import type { Pulse } from "../perception/camera-feed.js";
import type { OutputSettings } from "../robot/reflex/settings.js";

export const FORMAT_VERSION = 3;
/** The MCAP header's library, and the name of the metadata record that holds `version` and `header`. */
export const LIBRARY = "pawl";

/** What does not change while a recording lasts. */
export interface Header {
  /** Of Pawl. */
  readonly release: string;
  readonly startedAt: string;
  /** The cell's time at `startedAt`. */
  readonly origin: number;
  /** Every key's value, less the secrets. */
  readonly config: object;
  readonly policy: string;
  readonly arm: {
    readonly urdf: string;
    readonly rootLink: string;
    readonly tipLink: string;
    readonly jointNames: readonly string[];
    readonly output: OutputSettings;
  };
  readonly cameras: readonly Camera[];
  readonly appearances: Readonly<Record<string, Appearance>>;
}

/** A frame that a look could read. Its pixels, if they were kept, came before under the same stamp. */
export interface StoredView {
  readonly observedAt: number;
  readonly tool: Pose;
  readonly intrinsics?: Intrinsics | undefined;
  /** The camera's, if it came from tf. */
  readonly pose?: Pose | undefined;
  readonly depthMetresPerUnit?: number | undefined;
}

export interface StoredCamera {
  readonly camera: string;
  readonly calibrated: boolean;
  readonly hasDepth: boolean;
  readonly bare?: boolean | undefined;
  readonly pulse: Pulse;
  readonly views: readonly StoredView[];
}

/** What a recording leaves out when it must, first to last. */
export const CARGOES = ["previews", "spares", "evidence", "entries"] as const;
export type Cargo = (typeof CARGOES)[number];

export type NewsOf<T extends News["type"]> = Extract<News, { type: T }>;

/** One JSON message. Entries and tapes share one numbered sequence, in the order in which things happened. */
export type Entry =
  | Exclude<News, { type: "verdict" | "policyRequest" | "agentRequest" }>
  | (Omit<NewsOf<"verdict">, "pictures"> & {
      readonly pictures: readonly {
        readonly camera: string;
        readonly beforeAt: number;
        readonly afterAt: number;
        readonly tracks: readonly Track[];
      }[];
    })
  | ((Omit<NewsOf<"policyRequest">, "pictures"> | Omit<NewsOf<"agentRequest">, "pictures">) & {
      readonly pictures: readonly { readonly key: string; readonly camera: string }[];
    })
  | ({ readonly at: number } /** JSON has no infinity or NaN, so those are text. */ & (
      | { readonly type: "memory"; readonly memory: Readonly<Record<string, readonly (number | string)[]>> }
      /** `look` is the one whose claims a `judge` call carries. */
      | { readonly type: "request"; readonly request: ReflexRequest; readonly look?: number | undefined }
      | { readonly type: "ruling"; readonly ruling: Ruling }
      | {
          readonly type: "look";
          readonly id: number;
          readonly request: LookRequest;
          readonly cameras: readonly StoredCamera[];
          /** Since version 3. */
          readonly meanings?: Meanings | undefined;
        }
      | { readonly type: "testimony"; readonly id: number; readonly claims: readonly Claim[]; readonly lapses: Lapses }
      | { readonly type: "end"; readonly dropped: Readonly<Record<Cargo, number>> }
    ));

/** No live node listens under it, so playing a recording into ROS moves nothing. */
export const PREFIX = "/recorded/";

const ENTRY_TOPICS: Partial<Record<Entry["type"], string>> = {
  trigger: "triggers",
  fault: "faults",
  look: "looks",
  testimony: "claims",
  ruling: "rulings",
  verdict: "verdicts",
  signals: "signals",
  policyRequest: "policy/requests",
  policyReply: "policy/replies",
  agentRequest: "agent/requests",
  agentReply: "agent/replies",
  agentMove: "agent/moves",
  chat: "models/calls",
  grounding: "models/groundings",
  graph: "workflow",
  node: "workflow",
  memory: "reflex/memory",
  request: "reflex/requests",
};

export function topicOf(entry: Entry): string {
  return entry.type === "request" && entry.request.call === "follow"
    ? "chunks"
    : (ENTRY_TOPICS[entry.type] ?? "events");
}

/** What a channel holds, under the key `pawl` in its metadata. A reader goes by this and not by the topic. */
export type Role = "entry" | "tape" | "preview" | "policyPicture" | "evidence" | "evidenceDepth" | "standard";

/** Nanoseconds since 1970 for a time on the cell's clock. */
export function stamper({ startedAt, origin }: Pick<Header, "startedAt" | "origin">): (time: number) => bigint {
  const start = BigInt(Date.parse(startedAt)) * 1_000_000n;
  return (time) => start + BigInt(Math.round((time - origin) * 1e9));
}
