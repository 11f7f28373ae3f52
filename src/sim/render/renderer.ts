import type { Intrinsics } from "../../core/frames.js";
import { add, conjugate, dot, type Pose, rotate, scale, subtract, type Vec3 } from "../../core/geometry.js";
import type { World } from "../world.js";
import { Canvas } from "./canvas.js";
import { type Face, facesOf, type Shape } from "./faces.js";

/** Something right in front of the lens. */
export interface Blocker {
  readonly grey: number;
  /** Sideways from the optical axis. */
  readonly shiftMetres: number;
}

export type Placement = ReturnType<World["placement"]>;

/** A shape that has no part in the physics. */
export interface Piece {
  readonly shape: Shape;
  readonly placement: Placement;
}

/** What a renderer needs of a world. */
export type Drawable = Pick<World, "shapes" | "placement">;

/** Towards the lamp. */
const LIGHT: Vec3 = [0.42, -0.25, 0.872];
const BLOCKER_DISTANCE_METRES = 0.015;

/** Draws the world's shapes for one camera, flat shaded and without shadows. */
export class Renderer {
  readonly #world: Drawable;
  readonly #canvas: Canvas;
  readonly #moving: readonly (readonly [Shape, Face[]])[];
  readonly #backdrop: Canvas | undefined;

  /** With `fixedAt`, the pose of a camera that never moves, the fixed shapes are drawn only once. */
  constructor(world: Drawable, size: number, intrinsics: Intrinsics, fixedAt?: Pose) {
    this.#world = world;
    this.#canvas = new Canvas(size, intrinsics);
    // The table goes last, when much of it is hidden already.
    const shapes = world
      .shapes()
      .sort((a, b) => Number(a.fixed) - Number(b.fixed))
      .map((shape) => [shape, facesOf(shape)] as const);
    this.#moving = shapes.filter(([shape]) => !(fixedAt && shape.fixed));
    if (!fixedAt) return;
    this.#backdrop = new Canvas(size, intrinsics);
    this.#backdrop.clear();
    for (const [shape, faces] of shapes) if (shape.fixed) this.#draw(this.#backdrop, fixedAt, shape, faces);
  }

  /** The canvas is reused by the next call. `placed` says, by id, where shapes are in place of where the world has them. */
  render(camera: Pose, blocker?: Blocker, pieces: readonly Piece[] = [], placed?: readonly Placement[]): Canvas {
    const canvas = this.#canvas;
    if (this.#backdrop) canvas.copy(this.#backdrop);
    else canvas.clear();
    if (blocker) {
      const { grey, shiftMetres } = blocker;
      const centre: Vec3 = [shiftMetres, 0, BLOCKER_DISTANCE_METRES];
      canvas.draw(
        { centre, normal: [0, 0, -1], u: [1, 0, 0], v: [0, 1, 0], halfU: 0.05, halfV: 0.05 },
        { rgb: [grey, grey, grey], texture: 0.25, patch: 0 },
      );
    }
    for (const [shape, faces] of this.#moving) this.#draw(canvas, camera, shape, faces, placed?.[shape.id]);
    for (const { shape, placement } of pieces) this.#draw(canvas, camera, shape, facesOf(shape), placement);
    return canvas;
  }

  #draw(
    canvas: Canvas,
    camera: Pose,
    shape: Shape,
    faces: readonly Face[],
    { origin, rows } = this.#world.placement(shape.id),
  ): void {
    const back = conjugate(camera.rotation);
    const offset = rotate(back, subtract(origin, camera.position));
    if (offset[2] < -Math.hypot(...shape.size)) return;
    const axis = (i: 0 | 1 | 2) => rotate(back, [rows[0][i], rows[1][i], rows[2][i]]);
    const [x, y, z] = [axis(0), axis(1), axis(2)];
    const turn = (p: Vec3): Vec3 => [
      x[0] * p[0] + y[0] * p[1] + z[0] * p[2],
      x[1] * p[0] + y[1] * p[1] + z[1] * p[2],
      x[2] * p[0] + y[2] * p[1] + z[2] * p[2],
    ];
    const light = rotate(back, LIGHT);
    faces.forEach((face, index) => {
      const centre = add(offset, turn(face.centre));
      const normal = turn(face.normal);
      if (dot(normal, centre) > -1e-9) return;
      canvas.draw(
        { centre, normal, u: turn(face.u), v: turn(face.v), halfU: face.halfU, halfV: face.halfV },
        {
          rgb: scale(shape.rgb, 0.76 + 0.24 * dot(normal, light)),
          texture: shape.texture,
          patch: shape.id * 7 + index,
        },
      );
    });
  }
}
