// All that the scripted model knows: the text of one request.
import * as v from "valibot";
import { add, fromAxisAngle, multiply, type Quaternion, rotate, subtract, type Vec3 } from "../../core/geometry.js";

const vector = v.tuple([v.number(), v.number(), v.number()]);
const numbers = v.array(v.number());
const Box = v.object({ name: v.optional(v.string()), centre: vector, size: vector, yaw: v.number() });
export type Box = v.InferOutput<typeof Box>;

const Cell = v.object({
  values: v.pipe(v.array(v.string()), v.includes("qw", "it writes only poses")),
  gripper: v.object({ open: v.number(), closed: v.number() }),
  inHand: v.object({ graspPoint: vector, fingersCloseAlong: vector }),
  pointingDown: numbers,
  startPose: numbers,
  tableHeight: v.number(),
});

const State = v.object({
  subgoal: v.string(),
  robot: v.object({ hand: numbers, gripper: v.number() }),
  objects: v.optional(v.array(Box), []),
  places: v.array(Box),
  gate: v.array(v.object({ effect: v.optional(v.string()), verdict: v.optional(v.string()), new: v.boolean() })),
});

const Part = v.object({ text: v.optional(v.string()) });
const Body = v.object({
  messages: v.array(v.object({ role: v.string(), content: v.union([v.string(), v.array(Part)]) })),
});

/** The point between the fingertips, with the fingers straight down and closing along `heading`. */
export interface Stance {
  readonly at: Vec3;
  readonly heading: number;
  readonly closed: boolean;
}

export class Request {
  readonly cell: v.InferOutput<typeof Cell>;
  readonly state: v.InferOutput<typeof State>;
  readonly chunked: boolean;

  /** Throws for anything but an agent's request with the robot's state and marks. */
  constructor(body: unknown) {
    const textOf = (role: string): string => {
      const { content = "" } = v.parse(Body, body).messages.find((message) => message.role === role) ?? {};
      return typeof content === "string" ? content : content.map(({ text }) => text ?? "").join("");
    };
    const system = textOf("system");
    this.cell = v.parse(Cell, JSON.parse(/^The cell: (.*)$/m.exec(system)?.[1] ?? "null"));
    this.state = v.parse(State, JSON.parse(textOf("user")));
    this.chunked = system.includes('"commands"');
  }

  stanceOf([x = 0, y = 0, z = 0, ...quaternion]: readonly number[], gripper: number): Stance {
    const rotation = this.#rotation(quaternion);
    const at = add([x, y, z], rotate(rotation, this.cell.inHand.graspPoint));
    return { at, heading: this.#heading(rotation), closed: gripper === this.cell.gripper.closed };
  }

  valuesOf({ at, heading, closed }: Stance): number[] {
    const { values, inHand, pointingDown, gripper } = this.cell;
    const down = this.#rotation(pointingDown);
    const rotation = multiply(fromAxisAngle([0, 0, heading - this.#heading(down)]), down);
    const parts = values.slice(3, 7).map((name) => rotation[name.slice(1) as keyof Quaternion]);
    const pose = [...subtract(at, rotate(rotation, inHand.graspPoint)), ...parts];
    return [...pose.map((value) => Number(value.toFixed(4))), closed ? gripper.closed : gripper.open];
  }

  #rotation(quaternion: readonly number[]): Quaternion {
    const part = (name: string): number => quaternion[this.cell.values.indexOf(name) - 3] ?? 0;
    return { w: part("qw"), x: part("qx"), y: part("qy"), z: part("qz") };
  }

  #heading(rotation: Quaternion): number {
    const [x, y] = rotate(rotation, this.cell.inHand.fingersCloseAlong);
    return Math.atan2(y, x);
  }
}
