import type { Clock } from "../core/clock.js";
import { messageOf } from "../core/errors.js";
import { FaultError } from "../core/faults.js";
import type { Exchange } from "../core/news.js";
import type { Pixels } from "../core/pixels.js";
import type { Actions, Observation, Policy } from "../core/policy.js";
import { actionsOf, columnsOf } from "./actions.js";
import { requestOf } from "./observation.js";
import type { Preset } from "./preset.js";
import { rowsOf } from "./reply.js";
import { secretsOf, serverText } from "./server-text.js";
import type { Client } from "./wire/client.js";
import type { EndpointSettings } from "./wire/endpoint.js";
import type { Message } from "./wire/message.js";

export interface PolicySettings extends EndpointSettings {
  /** Sent in place of every observation's prompt. */
  readonly prompt?: string | undefined;
  /** In place of the preset's. */
  readonly startJointsRad?: readonly number[] | undefined;
  /** What the policy's "open" means on this cell's gripper. */
  readonly maxOpeningMetres: number;
}

/** A policy behind a server, read through its preset. */
export class ServedPolicy implements Policy {
  readonly label: string;
  readonly cameras: readonly string[];
  readonly prompting: "subgoal" | "task";
  readonly startJoints: readonly number[] | undefined;
  readonly stepsPerChunk: number;
  readonly keepsRows: boolean;
  readonly #preset: Preset;
  readonly #settings: PolicySettings;
  readonly #pixels: Pixels;
  readonly #clock: Clock;
  readonly #client: Client;
  readonly #tell: (exchange: Exchange) => void;
  #calls = 0;

  constructor(
    client: Client,
    preset: Preset,
    settings: PolicySettings,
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
    this.keepsRows = preset.protocol === "vla-eval";
    this.#preset = preset;
    this.#settings = settings;
    this.#pixels = pixels;
    this.#clock = clock;
    this.#client = client;
  }

  async infer(observation: Observation, signal: AbortSignal): Promise<Actions> {
    signal.throwIfAborted();
    const { prompt = observation.prompt, maxOpeningMetres } = this.#settings;
    const shown = { ...observation, prompt };
    const { message, ...request } = await requestOf(shown, this.#preset, this.#pixels, maxOpeningMetres);
    const id = ++this.#calls;
    const askedAt = this.#clock.now();
    const answered = (answer: { rows: number[][] } | { error: string }): void => {
      const at = this.#clock.now();
      if (!signal.aborted) this.#tell({ type: "policyReply", at, id, seconds: at - askedAt, ...answer });
    };
    this.#tell({ type: "policyRequest", at: askedAt, id, ...request });
    try {
      const reply = await this.#clock.job("policy", this.#client.exchange(message, signal, prompt));
      // A simulated clock delivers a job some time after it has settled.
      signal.throwIfAborted();
      const rows = this.#rowsOf(reply, columnsOf(this.#preset, observation.body));
      answered({ rows });
      return actionsOf(rows, this.#preset, observation.body, maxOpeningMetres);
    } catch (error) {
      answered({ error: messageOf(error) });
      throw error;
    }
  }

  reset(): void {
    this.#client.disconnect();
  }

  #rowsOf(reply: Message, columns: number): number[][] {
    try {
      return rowsOf(reply, this.#preset.actions.keys, columns);
    } catch (error) {
      throw new FaultError("policyInvalid", serverText(messageOf(error), secretsOf(this.#settings)));
    }
  }
}
