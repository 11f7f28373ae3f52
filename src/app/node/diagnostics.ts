import type { CellStatus } from "../../core/operator.js";
import { roomy, rosType, toStamp } from "../../record/ros-types.js";
import type { Publisher } from "../../robot/ros/node.js";
import type { RosCell } from "../../robot/ros/ros-cell.js";
import { SimClock } from "../../robot/ros/sim-clock.js";
import { wallSeconds } from "../../robot/ros/wall-clock.js";
import type { Session } from "../session.js";
import type { LifecycleState } from "./lifecycle.js";

const LEVELS = { ok: 0, warn: 1, error: 2, stale: 3 } as const;

interface Entry {
  readonly name: string;
  readonly level: keyof typeof LEVELS;
  readonly message: string;
  readonly values: Readonly<Record<string, string | number | undefined>>;
}

function stateEntry({ state, stop, question, task, policy }: CellStatus, lifecycle: LifecycleState): Entry {
  const waiting = lifecycle !== "active" || question !== undefined;
  const plain = lifecycle === "active" || state === "starting" ? state : lifecycle;
  return {
    name: "state",
    level: stop ? "error" : waiting ? "warn" : "ok",
    message: stop?.message ?? (question ? `${question.why} ${question.text}` : plain),
    values: {
      state,
      lifecycle,
      stop: stop?.code,
      task: task?.instruction,
      pointer: task?.pointer,
      subgoals: task?.subgoals.length,
      outcome: task?.outcome,
      policy,
    },
  };
}

/** `/diagnostics`. It is written as CDR here, since rclnodejs would keep the reflex waiting while it encoded it. */
export class Diagnostics {
  readonly #publisher: Publisher;
  readonly #type = rosType("diagnostic_msgs/DiagnosticArray");
  #since = wallSeconds();
  #samples = 0;
  #rateHz = 0;

  constructor(
    private readonly session: Session,
    private readonly cell: RosCell,
  ) {
    this.#publisher = cell.node.advertise(this.#type.name, "/diagnostics", { depth: 10, reliable: true });
    cell.reflex.tap({ turn: (_now, sampled) => (this.#samples += sampled ? 1 : 0) });
  }

  /** Ends one period of counting joint samples. */
  measure(): void {
    const now = wallSeconds();
    this.#rateHz = this.#samples / (now - this.#since);
    [this.#since, this.#samples] = [now, 0];
  }

  publish(status: CellStatus, lifecycle: LifecycleState): void {
    if (this.#publisher.subscriptionCount === 0) return;
    const { node, clock } = this.cell;
    const seconds = clock instanceof SimClock ? clock.now() : Date.now() / 1000;
    const entries = [stateEntry(status, lifecycle), this.#joints(), ...this.#cameras()];
    const bytes = this.#type.writer.writeMessage({
      header: { stamp: toStamp(BigInt(Math.round(seconds * 1e9))), frame_id: "" },
      status: entries.map(({ name, level, message, values }) => ({
        level: LEVELS[level],
        name: roomy(`${node.name.slice(1)}: ${name}`),
        message: roomy(message),
        hardware_id: roomy(this.session.identity),
        values: Object.entries(values).flatMap(([key, value]) =>
          value === undefined ? [] : { key, value: roomy(String(value)) },
        ),
      })),
    });
    this.#publisher.publish(Buffer.from(bytes));
  }

  #joints(): Entry {
    const body = this.cell.reflex.body();
    if (body === undefined) return { name: "joints", level: "stale", message: "Waiting for the robot.", values: {} };
    const age = this.cell.clock.now() - body.observedAt;
    const fresh = age <= this.session.config.limits.sampleAgeSeconds;
    return {
      name: "joints",
      level: fresh ? "ok" : "error",
      message: fresh ? "arriving" : `No joint sample for ${age.toFixed(1)} s.`,
      values: {
        rateHz: this.#rateHz.toFixed(0),
        ageSeconds: age.toFixed(3),
        grip: body.grip,
        openingMetres: body.openingMetres?.toFixed(4),
      },
    };
  }

  #cameras(): Entry[] {
    const now = this.cell.clock.now();
    return this.session.senses.feeds.map((feed) => {
      const outage = feed.outage(now);
      const { newestAt } = feed.pulse;
      return {
        name: `camera ${feed.camera.name}`,
        level: newestAt === undefined ? "stale" : outage ? "error" : "ok",
        message: outage ?? "arriving",
        values: { ageSeconds: newestAt === undefined ? undefined : (now - newestAt).toFixed(3) },
      };
    });
  }
}
