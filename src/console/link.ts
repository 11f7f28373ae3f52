// What passes between the reflex's thread and the console's.
import type { Image } from "../core/frames.js";
import type { CellStatus, Order } from "../core/operator.js";
import type { WorkflowNews } from "../core/workflow.js";
import type { Answered, Entry, Failure, Hello, PictureLabel, Pulse } from "./protocol.js";
import type { ConsoleSettings } from "./settings.js";

export interface Start extends Pick<Hello, "cameras" | "status"> {
  readonly settings: Omit<ConsoleSettings, "tokenFile">;
}

export interface RawPicture {
  readonly label: PictureLabel;
  readonly image: Image;
}

export interface Report extends Omit<Pulse, "type" | "beat" | "path"> {
  /** For each step since the last report: its duration, then the time since the one before, or NaN. */
  readonly steps: Float64Array;
  readonly policyErrors: number;
}

export type ToConsole =
  | { readonly type: "report"; readonly report: Report }
  | { readonly type: "status"; readonly status: CellStatus }
  | { readonly type: "news"; readonly news: Entry }
  | { readonly type: "workflow"; readonly news: WorkflowNews }
  | { readonly type: "picture"; readonly picture: RawPicture }
  | { readonly type: "answer"; readonly ticket: number; readonly answer: Answered }
  | { readonly type: "close" };

export type FromConsole =
  | { readonly type: "listening"; readonly port: number }
  | { readonly type: "refused"; readonly error: Failure }
  | { readonly type: "order"; readonly ticket: number; readonly order: Order; readonly by: string }
  | { readonly type: "watched"; readonly watched: boolean }
  /** The last picture has been dealt with, so the next may come. */
  | { readonly type: "encoded" }
  | { readonly type: "warning"; readonly text: string };

export type Post = (message: ToConsole, moved?: readonly ArrayBuffer[]) => void;

/** Of the pictures with one slot, only the newest matters. */
export const slotOf = (label: PictureLabel): string =>
  `${label.role}/${label.role === "policy" ? label.key : label.camera}`;
