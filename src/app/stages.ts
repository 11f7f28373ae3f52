// Holds the stages of perception that a program brings to a deadline, and to the shape of their answers.
import type { Clock } from "../core/clock.js";
import { messageOf, Refusal } from "../core/errors.js";
import type { Chooser, OrientedBox } from "../core/grounding.js";
import { suggest } from "../core/suggest.js";
import type { Stages } from "../perception/finding/parts.js";

/** The methods that each stage must have. One with none is a function. */
const METHODS: Record<keyof Stages, readonly string[]> = {
  detector: ["detect"],
  chooser: ["knows", "choose"],
  segmenter: ["segment"],
  points: [],
  inliers: [],
  box: [],
};

function checkStages(stages: Stages): void {
  for (const [name, stage] of Object.entries(stages)) {
    if (!Object.hasOwn(METHODS, name))
      throw new Refusal("badStage", `There is no stage "${name}". ${suggest(name, Object.keys(METHODS))}`.trim());
    const methods = METHODS[name as keyof Stages];
    const functions = methods.length > 0 ? methods.map((method) => stage?.[method]) : [stage];
    if (stage !== undefined && !functions.every((each) => typeof each === "function")) {
      const shape = methods.length > 0 ? `an object with ${methods.join("() and ")}()` : "a function";
      throw new Refusal("badStage", `Make stages.${name} ${shape}. See docs/api.md.`);
    }
  }
}

function cloud(points: Float32Array): Float32Array {
  if (points instanceof Float32Array && points.length % 3 === 0) return points;
  throw new TypeError("it must give x, y, z triples in a Float32Array.");
}

function solid(box: OrientedBox): OrientedBox {
  const isVector = (values: unknown): boolean =>
    Array.isArray(values) && values.length === 3 && values.every(Number.isFinite);
  if (!(isVector(box?.centre) && isVector(box.halfMetres) && Number.isFinite(box.yaw)))
    throw new TypeError("it must give centre, yaw and halfMetres, in finite numbers.");
  const { centre, yaw, halfMetres } = box;
  const [x, y, z] = halfMetres;
  if (Math.min(x, y, z) < 0) throw new RangeError("halfMetres cannot be negative.");
  // A grasp closes across the box's x side, which must be the shorter.
  return x <= y
    ? { centre: [...centre], yaw, halfMetres: [x, y, z] }
    : { centre: [...centre], yaw: yaw + (yaw > 0 ? -1 : 1) * (Math.PI / 2), halfMetres: [y, x, z] };
}

function knowing(chooser: Chooser, name: string): boolean {
  try {
    return chooser.knows(name);
  } catch (error) {
    throw new Refusal("badStage", `stages.chooser threw in knows(): ${messageOf(error)}`);
  }
}

/** Throws a `Refusal` for anything that is no stage. */
export function adoptStages(given: Stages | undefined, clock: Pick<Clock, "job">, seconds: number): Stages {
  const stages = given ?? {};
  checkStages(stages);
  // A simulator's time stands still meanwhile, so the deadline is by the wall.
  const timed = <T>(work: () => T | Promise<T>): Promise<T> =>
    clock.job(
      "vision",
      new Promise<T>((resolve, reject) => {
        const late = setTimeout(
          () =>
            reject(new Error(`it gave no answer in ${seconds} s. If it is only slow, raise perception.stageSeconds.`)),
          1000 * seconds,
        );
        (async () => work())()
          .then(resolve, reject)
          .finally(() => clearTimeout(late));
      }),
    );
  const { detector, chooser, segmenter, points, inliers, box } = stages;
  return {
    detector: detector && { label: detector.label, detect: (...asked) => timed(() => detector.detect(...asked)) },
    chooser: chooser && {
      label: chooser.label,
      knows: (name) => knowing(chooser, name),
      choose: (...asked) => timed(() => chooser.choose(...asked)),
    },
    segmenter: segmenter && { label: segmenter.label, segment: (...asked) => timed(() => segmenter.segment(...asked)) },
    points: points && ((...asked) => timed(() => points(...asked)).then(cloud)),
    inliers: inliers && ((...asked) => timed(() => inliers(...asked)).then(cloud)),
    box: box && ((...asked) => timed(() => box(...asked)).then(solid)),
  };
}
