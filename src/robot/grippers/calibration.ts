import { clamp } from "../../core/geometry.js";
import type { SerialSettings } from "../serial/settings.js";
import { Jaw } from "./jaw.js";
import { type FingerSettings, GOAL_SECONDS } from "./settings.js";
import { type Stroke, type Strokes, Unmeasured } from "./strokes.js";
import { MOVED_METRES, millimetres } from "./travel.js";

type Settings = FingerSettings & { readonly serial: SerialSettings };

export interface GripperCalibration {
  /** The worst of the strokes each way, in the cell file's present scale. */
  readonly open: Stroke;
  readonly emptyClose: Stroke;
  /** By the cell file's key. `null` means that the key should be left out. */
  readonly keys: Readonly<Record<string, number | boolean | null>>;
  readonly notes: readonly string[];
}

const CYCLES = 2;
/** Of the widest gap. Fingers that stop wider than this have met something. */
const EMPTY_SHARE = 0.2;
/** Fingers that open less than this would, with a little wear, no longer count as open. */
const OPEN_SHARE = 0.95;
const EFFORT_MARGIN = 0.15;
/** A controller says that the fingers have stalled a second after they stop. */
const STALL_SECONDS = 2;

const up = (value: number, digits: number): number => Math.ceil(value * 10 ** digits - 1e-6) / 10 ** digits;

function worst(strokes: readonly Stroke[], end: (...gaps: number[]) => number): Stroke {
  const most = (key: "startSeconds" | "seconds" | "noiseMetres" | "effort"): number | undefined => {
    const values = strokes.flatMap((stroke) => stroke[key] ?? []);
    return values.length > 0 ? Math.max(...values) : undefined;
  };
  const gaps = strokes.map(({ openingMetres }) => openingMetres);
  return {
    startSeconds: most("startSeconds"),
    seconds: most("seconds") ?? 0,
    openingMetres: end(...gaps),
    noiseMetres: Math.max(most("noiseMetres") ?? 0, Math.max(...gaps) - Math.min(...gaps)),
    effort: most("effort"),
    detected: strokes.some(({ detected }) => detected) || strokes[0]?.detected,
  };
}

/** What makes the gap that the fingers reach count as fully open, and by how much that stretches every gap. */
function rangeOf({ gripper, ros, serial }: Settings, gap: number): { keys: object; stretch: number; note?: string } {
  const widest = gripper.maxOpeningMetres;
  if (gap >= OPEN_SHARE * widest) return { keys: {}, stretch: 1 };
  const bySerial = (serial.gripper.driver ?? serial.arm.driver) !== undefined;
  // Franka's joints are in metres already.
  if (!bySerial && ros.gripper.driver === "franka" && ros.gripper.openPosition === undefined) {
    return { keys: { "gripper.maxOpeningMetres": Number(gap.toFixed(4)) }, stretch: 1 };
  }
  const key = `${bySerial ? "serial" : "ros"}.gripper.openPosition`;
  const { openPosition, closedPosition } = bySerial ? serial.gripper : ros.gripper;
  const short = `The fingers open only ${Math.round((100 * gap) / widest)}% of the stated way.`;
  if (openPosition === undefined || closedPosition === undefined) {
    return {
      keys: {},
      stretch: 1,
      note: `${short} Set ${key} and closedPosition to where they stop, and calibrate again.`,
    };
  }
  const position = closedPosition + new Jaw(gripper).shareFor(gap) * (openPosition - closedPosition);
  return {
    keys: { [key]: Number(position.toFixed(bySerial ? 0 : 4)) },
    stretch: widest / gap,
    note: `${short} They are open now: measure the gap with a rule, and set gripper.maxOpeningMetres to it.`,
  };
}

function advise(settings: Settings, open: Stroke, emptyClose: Stroke): GripperCalibration {
  const range = rangeOf(settings, open.openingMetres);
  const { openingMetres, noiseMetres, effort, detected } = emptyClose;
  const seconds = Math.max(open.seconds, emptyClose.seconds);
  const startSeconds = Math.max(open.startSeconds ?? 0, emptyClose.startSeconds ?? 0);
  const emptyBelow = up(range.stretch * (openingMetres + Math.max(MOVED_METRES, 3 * noiseMetres)), 4);
  const holdingEffort = effort === undefined ? undefined : up(effort + EFFORT_MARGIN, 2);
  const { driver, timeoutSeconds = GOAL_SECONDS } = settings.ros.gripper;
  const slow = driver !== "topic" && seconds + STALL_SECONDS > timeoutSeconds;
  const strains = holdingEffort !== undefined && holdingEffort > 1;
  return {
    open,
    emptyClose,
    keys: {
      ...range.keys,
      "gripper.emptyBelowMetres": emptyBelow,
      "gripper.startDelaySeconds": clamp(up(1.5 * startSeconds + 0.05, 2), 0.1, 3),
      "gripper.travelSeconds": clamp(up(1.2 * seconds, 2), 0.05, 10),
      ...(holdingEffort !== undefined && { "gripper.holdingEffort": strains ? null : holdingEffort }),
      ...(detected !== undefined && { "gripper.detects": !detected }),
      ...(slow && { "ros.gripper.timeoutSeconds": Math.ceil(seconds + STALL_SECONDS) }),
    },
    notes: [
      ...(range.note ? [range.note] : []),
      ...(strains || detected
        ? ["The shut fingers press on each other, which looks to the gripper like a grasp."]
        : []),
      `Mark objects under ${millimetres(emptyBelow)} as thin: the gap does not show them.`,
    ],
  };
}

/** Ends with the fingers open. Throws `Unmeasured`. */
export async function calibrateGripper(
  strokes: Pick<Strokes, "to">,
  settings: Settings,
  say: (text: string) => void,
): Promise<GripperCalibration> {
  const widest = settings.gripper.maxOpeningMetres;
  const close = async (): Promise<Stroke> => {
    say("closing");
    const stroke = await strokes.to(0);
    if (stroke.openingMetres <= EMPTY_SHARE * widest) return stroke;
    throw new Unmeasured(
      "handNotEmpty",
      `The fingers stopped at ${millimetres(stroke.openingMetres)}, and are left there. Take out what they hold. ` +
        "If they are empty, check the gripper's openPosition and closedPosition, and that it is powered.",
    );
  };
  // Closing comes first, since it drops nothing.
  await close();
  const [opens, closes]: [Stroke[], Stroke[]] = [[], []];
  for (;;) {
    say("opening");
    const stroke = await strokes.to(widest);
    opens.push(stroke);
    if (stroke.openingMetres < widest / 2) {
      const advice = "Free them, and check the gripper's openPosition.";
      throw new Unmeasured(
        "fingersStuck",
        `The fingers opened to only ${millimetres(stroke.openingMetres)}. ${advice}`,
      );
    }
    if (closes.length === CYCLES) return advise(settings, worst(opens, Math.min), worst(closes, Math.max));
    closes.push(await close());
  }
}
