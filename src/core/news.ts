import type { REPLY_USES, Travel } from "./agent.js";
import type { ChatCall } from "./chat.js";
import type { Subgoal } from "./effects.js";
import type { Image } from "./frames.js";
import type { Box, Pose } from "./geometry.js";
import type { Grounding, OrientedBox } from "./grounding.js";
import type { Order } from "./operator.js";
import type { Appearance } from "./pixels.js";
import type { Outcome, Progress } from "./progress.js";
import type { DrawnPlace } from "./things.js";
import type { PixelBox } from "./vision.js";
import type { WorkflowNews } from "./workflow.js";

/** The body in a few figures, for plots. */
export interface Signals {
  readonly type: "signals";
  readonly at: number;
  readonly tool: Pose;
  readonly openingMetres: number | undefined;
  readonly forceNewtons: number | undefined;
  readonly speedMetresPerS: number;
  /** How far the commanded tool is from where the chunk wants it now: what the guard and the follower altered. */
  readonly alteredMetres: number;
}

/** One call to the policy's server. The reply has the same `id`, and there is none after an abort. */
export type Exchange =
  | {
      readonly type: "policyRequest";
      readonly at: number;
      readonly id: number;
      readonly prompt: string;
      readonly state: Readonly<Record<string, readonly number[]>>;
      /** Pixel for pixel what was sent under each key. */
      readonly pictures: readonly { readonly key: string; readonly camera: string; readonly image: Image }[];
    }
  | {
      readonly type: "policyReply";
      readonly at: number;
      readonly id: number;
      readonly seconds: number;
      /** As received, in the policy's units; absent with `error`. */
      readonly rows?: readonly (readonly number[])[];
      readonly error?: string;
    };

/** One request of the agent's, what was made of its reply, and the motion that followed. They share an `id`. */
export type AgentNews = { readonly at: number } & (
  | {
      readonly type: "agentRequest";
      readonly id: number;
      /** From 1. A later one is a correction, whose `text` is added to the conversation. */
      readonly attempt: number;
      readonly subgoal: string;
      readonly system?: string | undefined;
      readonly text: string;
      /** The very JPEG files that were sent. */
      readonly pictures: readonly { readonly key: string; readonly camera: string; readonly image: Image }[];
    }
  | {
      readonly type: "agentReply";
      readonly id: number;
      readonly text: string | undefined;
      readonly use: (typeof REPLY_USES)[number];
      readonly why: string | undefined;
    }
  | ({ readonly type: "agentMove"; readonly id: number | undefined; readonly goals: number } & Travel)
);

/** What Pawl made of a box that an operator drew. */
export type NamedThing =
  | { readonly kind: "place"; readonly name: string; readonly box: Box }
  | { readonly kind: "place"; readonly name: string; readonly drawn: DrawnPlace }
  | {
      readonly kind: "object";
      readonly name: string;
      readonly sizeMetres: number;
      readonly heightMetres: number | undefined;
      /** The file of the cropped picture, which gave the appearance. */
      readonly picture: string;
      readonly appearance: Appearance;
    };

/** One answer of the finder, without its pixels. */
export interface GroundingNews {
  readonly type: "grounding";
  readonly at: number;
  /** Absent in a search for anything. */
  readonly name?: string | undefined;
  readonly outside?: readonly string[] | undefined;
  readonly answer: Grounding["answer"];
  readonly code?: string;
  readonly why?: string;
  readonly observedAt?: number;
  /** The one that was chosen comes first. A target has no `camera` or `pixels`. */
  readonly things: readonly {
    readonly name: string | undefined;
    readonly box: OrientedBox;
    readonly camera?: string;
    readonly pixels?: PixelBox;
  }[];
}

/** All that happens in a cell, a task or none, for the recording and the console. Nothing flows back. */
export type News =
  | Progress
  | Signals
  | Exchange
  | AgentNews
  | ChatCall
  | WorkflowNews
  | GroundingNews
  | {
      readonly type: "task";
      readonly at: number;
      readonly instruction: string;
      readonly subgoals: readonly Subgoal[];
      /** A workflow has changed its subgoals, as it does at each step. That is nothing to tell a person. */
      readonly routine?: true;
    }
  | {
      readonly type: "result";
      readonly at: number;
      readonly outcome: Outcome;
      readonly pointer: number;
      readonly cause?: { readonly code: string; readonly message: string } | undefined;
    }
  | { readonly type: "named"; readonly at: number; readonly thing: NamedThing }
  | { readonly type: "order"; readonly at: number; readonly order: Order; readonly by: string };

export interface NewsSource {
  /** The listener runs on the reflex's thread, so it must be quick. Returns the function that unsubscribes. */
  onNews(listener: (news: News) => void): () => void;
}
