// The embedded cell's cameras beside MuJoCo's own ray caster, on the same view.
import { cpus } from "node:os";
import loadMujoco from "@mujoco/mujoco";
import { compose, rotate } from "#pawl/core/geometry.js";
import { START_JOINTS } from "#pawl/sim/arm.js";
import { CAMERAS, SimulatedCamera } from "#pawl/sim/cameras.js";
import { cellXml } from "#pawl/sim/mjcf.js";
import { drawScene } from "#pawl/sim/scenes.js";
import { World } from "#pawl/sim/world.js";

const RUNS = 41;

function medianMs(work) {
  const times = Array.from({ length: 2 * RUNS }, () => {
    const start = performance.now();
    work();
    return performance.now() - start;
  });
  return times.slice(RUNS).sort((a, b) => a - b)[RUNS >> 1];
}

const { cubes } = drawScene("stack", 1);
const world = await World.create(cubes);
const mujoco = await loadMujoco();
const model = mujoco.MjModel.from_xml_string(cellXml(cubes));
const data = new mujoco.MjData(model);
data.qpos.set([...START_JOINTS, 0.04, 0.04]);
mujoco.mj_forward(model, data);

console.log(`A 224-pixel frame; medians of ${RUNS} on ${cpus()[0].model}`);
console.log("Pawl draws colour and depth, with texture and noise. mj_multiRay gives distances only.");
for (const camera of CAMERAS) {
  const ours = new SimulatedCamera(camera, world, { seed: 1, depth: true, noise: { pixelLevels: 2, depthMetres: 0 } });
  const { width, intrinsics, depth } = ours.expose(0);
  const { fx, fy, cx, cy } = intrinsics;
  const pose = camera.mount === "wrist" ? compose(world.tool(), camera.pose) : camera.pose;
  const count = width * width;
  const rays = Array.from({ length: count }, (_, i) =>
    rotate(pose.rotation, [((i % width) - cx) / fx, (Math.floor(i / width) - cy) / fy, 1]),
  ).flat();
  const [ids, distances] = [new mujoco.IntBuffer(count), new mujoco.DoubleBuffer(count)];
  const groups = [1, 1, 1, 1, 1, 1];
  const cast = () =>
    mujoco.mj_multiRay(model, data, pose.position, rays, groups, true, -1, ids, distances, null, count, 10);
  const [pawlMs, mujocoMs] = [medianMs(() => ours.expose(0)), medianMs(cast)];
  const agreeing = distances
    .GetView()
    .filter((metres, i) => Math.abs(metres - depth.data[i] * depth.metresPerUnit) < 0.003);
  console.log(
    `${camera.name}: Pawl ${pawlMs.toFixed(2)} ms, mj_multiRay ${mujocoMs.toFixed(2)} ms, ` +
      `ratio ${(pawlMs / mujocoMs).toFixed(2)}; depths within 3 mm on ${((100 * agreeing.length) / count).toFixed(1)}% of pixels`,
  );
}
