import type { Clock } from "../../core/clock.js";
import { messageOf } from "../../core/errors.js";
import { FaultError } from "../../core/faults.js";
import { isPlain } from "../../core/frames.js";
import type { Exchange } from "../../core/news.js";
import type { Pixels } from "../../core/pixels.js";
import type { Actions, Observation, Policy } from "../../core/policy.js";
import { MAX_CHUNK_ROWS } from "../../core/reflex.js";
import { actionsOf, columnsOf } from "../actions.js";
import type { Preset } from "../preset.js";
import { secretsOf, serverText } from "../server-text.js";
import { stateOf } from "../state.js";
import { OpenpiClient } from "./client.js";
import { type Message, NdArray } from "./codec.js";
import type { Endpoint } from "./connection.js";

export interface OpenpiSettings extends Endpoint {
  /** Sent in place of every observation's prompt. */
  readonly prompt?: string | undefined;
  /** In place of the preset's. */
  readonly startJointsRad?: readonly number[] | undefined;
  /** What the policy's "open" means on this cell's gripper. */
  readonly maxOpeningMetres: number;
}

type Request = Pick<Extract<Exchange, { type: "policyRequest" }>, "prompt" | "state" | "pictures">;

const messageFor = ({ prompt, state, pictures }: Request): Message => ({
  ...Object.fromEntries([
    ...pictures.map(({ key, image }) => [key, NdArray.uint8(image.data, [image.height, image.width, 3])]),
    ...Object.entries(state).map(([key, values]) => [key, NdArray.float32(values)]),
  ]),
  prompt,
});

/** A policy behind an openpi server, read through its preset. */
export class OpenpiPolicy implements Policy {
  readonly label: string;
  readonly cameras: readonly string[];
  readonly prompting: "subgoal" | "task";
  readonly startJoints: readonly number[] | undefined;
  readonly stepsPerChunk: number;
  readonly #preset: Preset;
  readonly #settings: OpenpiSettings;
  readonly #pixels: Pixels;
  readonly #clock: Clock;
  readonly #client: OpenpiClient;
  readonly #tell: (exchange: Exchange) => void;
  #calls = 0;

  constructor(
    preset: Preset,
    settings: OpenpiSettings,
    pixels: Pixels,
    clock: Clock,
    tell: (exchange: Exchange) => void = () => {},
  ) {
    this.#tell = tell;
    this.label = preset.standIn ? `${preset.name} (a scripted stand-in, not a learned policy)` : preset.name;
    this.cameras = [...new Set(Object.values(preset.images).map(({ camera }) => camera))];
    this.prompting = settings.prompt === undefined ? preset.prompting : "task";
    this.startJoints = settings.startJointsRad ?? preset.startJointsRad;
    this.stepsPerChunk = preset.actions.stepsPerChunk;
    this.#preset = preset;
    this.#settings = settings;
    this.#pixels = pixels;
    this.#clock = clock;
    this.#client = new OpenpiClient(settings);
  }

  async infer(observation: Observation, signal: AbortSignal): Promise<Actions> {
    signal.throwIfAborted();
    const request = await this.#requestOf(observation);
    const id = ++this.#calls;
    const askedAt = this.#clock.now();
    const answered = (answer: { rows: number[][] } | { error: string }): void => {
      const at = this.#clock.now();
      if (!signal.aborted) this.#tell({ type: "policyReply", at, id, seconds: at - askedAt, ...answer });
    };
    this.#tell({ type: "policyRequest", at: askedAt, id, ...request });
    try {
      const reply = await this.#clock.job("policy", this.#client.exchange(messageFor(request), signal));
      // A simulated clock delivers a job some time after it has settled.
      signal.throwIfAborted();
      const rows = this.#rowsOf(reply, columnsOf(this.#preset, observation.body));
      answered({ rows });
      return actionsOf(rows, this.#preset, observation.body, this.#settings.maxOpeningMetres);
    } catch (error) {
      answered({ error: messageOf(error) });
      throw error;
    }
  }

  reset(): void {
    this.#client.disconnect();
  }

  async #requestOf({ prompt, body, frames }: Observation): Promise<Request> {
    const images = Object.entries(this.#preset.images).map(async ([key, { camera, sizePixels, rotate180 }]) => {
      const frame = frames.get(camera);
      if (!frame) throw new FaultError("cameraStale", `the policy needs a frame from the camera "${camera}"`);
      const data = await this.#pixels.policyImage(frame, { size: sizePixels, rotate180 }).catch((error) => {
        // One damaged JPEG is no reason to latch a stop.
        throw isPlain(frame)
          ? error
          : new FaultError("cameraStale", `camera "${camera}" cannot be read: ${messageOf(error)}`);
      });
      return {
        key,
        camera,
        image: { width: sizePixels, height: sizePixels, encoding: "rgb8", stride: 3 * sizePixels, data },
      } as const;
    });
    const state = Object.entries(this.#preset.state).map(([key, { parts }]) => {
      return [key, stateOf(body, parts, this.#preset, this.#settings.maxOpeningMetres)] as const;
    });
    return {
      prompt: this.#settings.prompt ?? prompt,
      state: Object.fromEntries(state),
      pictures: await Promise.all(images),
    };
  }

  #rowsOf({ actions }: Message, columns: number): number[][] {
    const invalid = (detail: string): FaultError =>
      new FaultError("policyInvalid", serverText(detail, secretsOf(this.#settings)));
    if (!(actions instanceof NdArray)) throw invalid('the reply has no array under "actions"');
    const { shape, dtype } = actions;
    const [rows = 0] = shape;
    if (shape.length !== 2 || shape[1] !== columns || rows < 1 || rows > MAX_CHUNK_ROWS) {
      throw invalid(`the actions have the shape [${shape.join(", ")}], not [1 to ${MAX_CHUNK_ROWS}, ${columns}]`);
    }
    if (dtype !== "<f4" && dtype !== "<f8") throw invalid(`the actions have the dtype ${dtype}, not <f4 or <f8`);
    try {
      const numbers = actions.numbers();
      return Array.from({ length: rows }, (_, row) => numbers.slice(row * columns, (row + 1) * columns));
    } catch (error) {
      throw invalid(messageOf(error));
    }
  }
}
