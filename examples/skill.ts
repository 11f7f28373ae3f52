// Adds a skill with no model: it finds red in the scene camera's depth picture, and picks it up from above.
import { backProject, type ChunkRow, Pawl, type Skill, type Vec3, type View } from "pawl";

const STEP_SECONDS = 0.05;
const STEP_METRES = 0.008;

/** The middle of the top of whatever is red. */
function findRed(view: View): Vec3 {
  const { width, height, stride, data, depth } = view.frame;
  const points: Vec3[] = [];
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const [red = 0, green = 0, blue = 0] = data.subarray(y * stride + 3 * x);
      const metres = (depth?.data[y * width + x] ?? 0) * (depth?.metresPerUnit ?? 0);
      if (red > 2 * Math.max(green, blue) && metres > 0) points.push(backProject(view, [x, y], metres));
    }
  }
  const top = points.sort((a, b) => b[2] - a[2]).slice(0, points.length / 3);
  if (top.length === 0) throw new Error("nothing red is in sight");
  const mean = (axis: 0 | 1 | 2): number => top.reduce((sum, point) => sum + point[axis], 0) / top.length;
  return [mean(0), mean(1), mean(2)];
}

let cube: Vec3 | undefined;

const pickRed: Skill = {
  name: "pick red",
  cameras: ["scene"],
  startJoints: [0, 0.309, 0, 1.961, 0, 0.8716, 0],
  reset() {
    cube = undefined;
  },
  act({ body, views }) {
    // The hand hides the cube on its way down, so it is found once.
    cube ??= findRed(views.get("scene") as View);
    const [x, y, z] = body.tool.position;
    const grasp = cube[2] - 0.018;
    const over = Math.hypot(cube[0] - x, cube[1] - y) < 0.005;
    const closing = body.gripperCommand === "closed" || (over && z < grasp + 0.004);
    const lifting = closing && body.grip !== "open" && body.grip !== "moving";
    const way = [cube[0] - x, cube[1] - y, (over && !lifting ? grasp : grasp + 0.12) - z] as const;

    const { rotation } = body.tool;
    const rows = Array.from({ length: 10 }, (_, i): ChunkRow => {
      const share = Math.min(1, ((i + 1) * STEP_METRES) / Math.hypot(...way));
      const position = [x + share * way[0], y + share * way[1], z + share * way[2]];
      return {
        values: [...position, rotation.w, rotation.x, rotation.y, rotation.z],
        openingMetres: closing ? 0 : 0.08,
      };
    });
    return { space: "cartesian", stepSeconds: STEP_SECONDS, rows };
  },
};

const pawl = await Pawl.open({ skill: pickRed });
try {
  // The skill has no way to say that it succeeded. Only the witnesses can.
  console.log((await pawl.run("pick up the red cube")).outcome);
} finally {
  await pawl.close();
}
