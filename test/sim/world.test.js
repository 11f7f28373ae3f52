import t from "tap";
import { loadConfig } from "#pawl/app/config/load.js";
import { loadPreset } from "#pawl/app/config/presets.js";
import { distance, norm, rotate, turnBetween } from "#pawl/core/geometry.js";
import { Random } from "#pawl/core/random.js";
import { readDescription } from "#pawl/robot/description/description.js";
import { loadAddon } from "#pawl/robot/reflex/addon.js";
import { LINKS, START_JOINTS } from "#pawl/sim/arm.js";
import { EMBEDDED_URDF } from "#pawl/sim/embedded-cell.js";
import { BIN, drawScene } from "#pawl/sim/scenes.js";
import { World } from "#pawl/sim/world.js";

function run(world, seconds, each = () => {}) {
  for (let step = 1; step <= seconds * 500; step++) {
    each(step / (seconds * 500));
    world.step();
  }
}

t.test("the MuJoCo model and the URDF are the same arm", async (t) => {
  const description = readDescription(EMBEDDED_URDF, { tipLink: "tool" });
  t.match(
    description.joints,
    LINKS.map((link) => ({
      name: link.joint,
      lower: -link.limitRadians,
      upper: link.limitRadians,
      maxVelocity: link.velocityRadPerS,
    })),
  );
  const random = new Random(1, "poses");
  for (let trial = 0; trial < 10; trial++) {
    const joints = LINKS.map(() => random.between(-0.9, 0.9));
    const world = await World.create([], joints);
    const urdf = loadAddon().kinematics(description, joints);
    t.ok(distance(urdf.position, world.tool().position) < 1e-9, "position");
    t.ok(norm(turnBetween(urdf.rotation, world.tool().rotation)) < 1e-9, "rotation");
    t.ok(
      urdf.gravity.every((torque, joint) => Math.abs(torque - world.effort(joint)) < 1e-5),
      "gravity torque",
    );
    world.free();
  }
});

t.test("the cell file and the presets describe the simulated cell", async (t) => {
  const { objects, places } = loadConfig(undefined);
  t.same(places.bin.minMetres.slice(0, 2), BIN.minMetres.slice(0, 2));
  t.same(places.bin.maxMetres.slice(0, 2), BIN.maxMetres.slice(0, 2));
  t.same(
    Object.keys(objects).sort(),
    drawScene("stack", 1)
      .cubes.map(({ name }) => name)
      .sort(),
  );
  for (const preset of ["stand-in", "stand-in-retrying"]) t.same(loadPreset(preset).startJointsRad, START_JOINTS);
  const world = await World.create([]);
  t.ok(distance(rotate(world.tool().rotation, [0, 0, 1]), [0, 0, -1]) < 1e-3, "the hand starts pointing down");
  world.free();
});

/** The hand pointing down at this height, 45 cm in front of the base. */
function above(height) {
  const [reach, rise, upper, fore] = [0.45, height - 0.11, 0.4, 0.39];
  const elbow = Math.acos((reach ** 2 + rise ** 2 - upper ** 2 - fore ** 2) / (2 * upper * fore));
  const shoulder = Math.atan2(reach, rise) - Math.atan2(fore * Math.sin(elbow), upper + fore * Math.cos(elbow));
  return [0, shoulder, 0, elbow, 0, Math.PI - shoulder - elbow, 0];
}

t.test("the gripper holds by friction alone", async (t) => {
  const world = await World.create([{ name: "cube", rgb: [1, 0, 0], position: [0.45, 0, 0.02], yaw: 0 }], above(0.022));
  const height = () => world.cube("cube").pose.position[2];
  world.driveGripper(0);
  run(world, 0.4);
  t.ok(Math.abs(world.opening() - 0.04) < 0.001, "the fingers stop at the cube");

  let last = above(0.022);
  let worstLag = 0;
  run(world, 0.8, (part) => {
    const wanted = 0.022 + 0.06 * (1 - Math.cos(Math.PI * part));
    const next = above(wanted);
    world.drive(
      next,
      next.map((value, joint) => (value - last[joint]) * 500),
    );
    worstLag = Math.max(worstLag, distance(world.tool().position, [0.45, 0, wanted]));
    last = next;
  });
  t.ok(worstLag < 0.002, "the servos track within 2 mm");

  run(world, 0.3);
  const lifted = height();
  run(world, 20);
  t.ok(lifted > 0.135 && lifted - height() < 0.0005, "it does not creep in 20 s");
  t.ok(Math.abs(world.outsideForce()[2] + 0.06 * 9.81) < 0.02, "the wrist feels its weight");

  world.setPadFriction(0.004);
  run(world, 1);
  t.ok(height() < 0.03 && world.opening() < 0.001, "without friction it falls, and the fingers close");
  world.free();
});
