import type { Fault } from "../../core/faults.js";
import { distance, type Vec3 } from "../../core/geometry.js";
import type { Description } from "../../robot/description/description.js";
import { NativeReflex } from "../../robot/reflex/native-reflex.js";
import type { OutputSettings, ReflexSettings } from "../../robot/reflex/settings.js";
import { FAR, setpointOutput, unboundedReflex } from "../../robot/reflex/unbounded.js";
import { rounded } from "./gaps.js";
import { GuardRun } from "./guard-run.js";
import { type Moment, Path } from "./path.js";
import { type Strain, Strains, severity } from "./strains.js";

/** What the guard would have done about a stretch of the recorded motion. */
export interface Intervention extends Partial<Omit<Strain, "limit">> {
  readonly from: number;
  readonly to: number;
  readonly response: "slowed" | "slid" | "held" | "stopped";
  /** The config key. */
  readonly limit: string;
  /** The furthest that the guarded tool was from the recorded one. */
  readonly alteredMetres?: number;
  /** A stop's fault. */
  readonly code?: string;
  readonly message: string;
}

/** A stretch in which the recorded motion strains one limit. */
interface Span {
  readonly from: number;
  to: number;
  worst: Strain;
  alteredMetres: number;
  departed: boolean;
  readonly guardedFrom: Vec3;
  guardedMetres: number;
}

/** Strains that are nearer in time are one; the guard's answer may also take this long to show. */
const JOIN_SECONDS = 0.3;
const JOIN_STOPS_SECONDS = 1;
/** A guarded arm that stays this near to the recorded one has not been altered. */
const DEPARTED_METRES = 0.003;
const DEPARTED_RADIANS = 0.01;
/** A tool that a boundary lets move no further than this was held there. */
const HELD_METRES = 0.02;
const FULL_TURN = 2 * Math.PI;
const STOP_LIMITS: Partial<Record<Fault["code"], string>> = {
  forceLimit: "limits.forceNewtons",
  sustainedClamping: "limits.clampingSeconds",
};

function describe({ limit, subject, value, allowed, unit }: Strain): string {
  if (allowed > 0) {
    const margin = value < allowed ? ", which the guard stays a little under" : "";
    return `${subject} reaches ${value.toFixed(2)} ${unit}, and the limit is ${rounded(allowed)} ${unit}${margin}`;
  }
  const box = limit.startsWith("workspace.keepOut.");
  const where = box
    ? "into a keep-out box"
    : limit.endsWith("HeightMetres")
      ? "below the table"
      : "outside the workspace";
  return `${subject} goes ${value.toFixed(3)} ${unit} ${limit === "robot.urdf" ? "beyond its range" : where}`;
}

/** Runs the native guard over the recorded motion, and says where it would have stepped in. */
export class GuardAudit {
  readonly #found: Intervention[] = [];
  readonly #spans = new Map<string, Span>();
  readonly #strains: Strains;
  #path: Path | undefined;
  #joints: readonly number[] = [];

  constructor(
    private readonly description: Description,
    private readonly settings: ReflexSettings,
    private readonly signals: OutputSettings["signals"],
  ) {
    this.#strains = new Strains(description, settings);
  }

  add(moment: Moment): void {
    this.#path ??= this.#begin();
    // A driver may wrap a continuous joint to one turn.
    const joints = moment.joints.map((value, joint) => {
      const turns = Math.round((value - (this.#joints[joint] ?? value)) / FULL_TURN);
      return Number.isFinite(this.description.joints[joint]?.upper) ? value : value - turns * FULL_TURN;
    });
    this.#joints = joints;
    this.#path.add({ ...moment, joints });
  }

  /** The next moment begins a new path, as after a gap. */
  break(): void {
    this.#path?.finish();
    this.#path = undefined;
    this.#close(Infinity);
  }

  finish(): Intervention[] {
    this.break();
    return this.#found.toSorted((a, b) => a.from - b.from);
  }

  #begin(): Path {
    const { description, settings, signals } = this;
    // An ideal arm's samples are sound, and a policy would have waited for it where it lags.
    const sound = { targetStepRadians: FAR, sampleJumpRadians: FAR, sampleAgeSeconds: FAR, leaseSeconds: FAR };
    const { forceNewtons } = settings.limits;
    const forceless = { ...settings, limits: { ...settings.limits, ...sound, forceNewtons: undefined } };
    const output = setpointOutput({ ...signals, effort: false, wrench: "none" });
    const motion = new GuardRun((clock) => new NativeReflex(description, forceless, output, clock), "ideal");
    // The recorded load belongs to the recorded pose, so force has a reflex of its own.
    const force = new GuardRun(
      (clock) => unboundedReflex(description, settings, signals, clock, { ...sound, forceNewtons }),
      "recorded",
    );
    const path: Path = new Path(() => {
      const { at } = path.present;
      const { joints, stop } = motion.step(path);
      this.#compare(path, joints);
      if (stop) this.#stopped(at, stop);
      const pressed = forceNewtons === undefined ? undefined : force.step(path).stop;
      // A force that is missing is a gap.
      if (pressed?.code === "forceLimit") this.#stopped(at, pressed);
    });
    return path;
  }

  #compare(path: Path, guarded: readonly number[]): void {
    const { at } = path.present;
    const strains = this.#strains.of(path);
    if (strains.length + this.#spans.size === 0) return;
    const recorded = path.jointsAt(0);
    const tool = this.#strains.centres(guarded)[0] as Vec3;
    const crossed = [...this.#strains.boundariesCrossed(guarded)];
    for (const strain of strains) {
      const key = `${strain.limit} ${strain.allowed > 0}`;
      const fresh = { from: at, to: at, worst: strain, alteredMetres: 0, departed: false };
      const span = this.#spans.get(key) ?? { ...fresh, guardedFrom: tool, guardedMetres: 0 };
      this.#spans.set(key, span);
      span.to = at;
      span.guardedMetres = Math.max(span.guardedMetres, distance(tool, span.guardedFrom));
      // An arm that starts outside may stay there, so a boundary binds only if the guarded arm is less far beyond it.
      const tolerated = crossed.find(({ limit, subject }) => limit === strain.limit && subject === strain.subject);
      span.departed ||= strain.allowed === 0 && strain.value - (tolerated?.value ?? 0) > DEPARTED_METRES;
      if (severity(strain) > severity(span.worst)) span.worst = strain;
    }
    const metres = distance(tool, this.#strains.centres(recorded)[0] as Vec3);
    const turned = guarded.some((value, joint) => Math.abs(value - (recorded[joint] as number)) > DEPARTED_RADIANS);
    for (const span of this.#spans.values()) {
      span.alteredMetres = Math.max(span.alteredMetres, metres);
      span.departed ||= span.worst.allowed > 0 && (turned || metres > DEPARTED_METRES);
    }
    this.#close(at - JOIN_SECONDS);
  }

  #close(before: number): void {
    for (const [key, { from, to, worst, departed, alteredMetres, guardedMetres }] of this.#spans) {
      if (to >= before) continue;
      this.#spans.delete(key);
      if (!departed) continue;
      this.#found.push({
        from: rounded(from),
        to: rounded(to),
        response: worst.allowed > 0 ? "slowed" : guardedMetres > HELD_METRES ? "slid" : "held",
        ...worst,
        value: rounded(worst.value),
        allowed: rounded(worst.allowed, 4),
        alteredMetres: rounded(alteredMetres),
        message: describe(worst),
      });
    }
  }

  #stopped(at: number, { code, message }: Fault): void {
    const index = this.#found.findLastIndex((found) => found.code === code);
    const last = this.#found[index];
    const to = rounded(at);
    if (last && at - last.to <= JOIN_STOPS_SECONDS) this.#found[index] = { ...last, to };
    else
      this.#found.push({ from: to, to, response: "stopped", limit: STOP_LIMITS[code] ?? "workspace", code, message });
  }
}
