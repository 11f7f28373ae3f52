// The tour and the fit, on an arm that is wherever it is told to be and a camera that is only a formula.
import { setImmediate } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import t from "tap";
import { judgeSurvey } from "#pawl/app/calibrate-camera.js";
import { MarkerTour } from "#pawl/app/marker-tour.js";
import { add, compose, distance, fromAxisAngle, invert, norm, transform, turnBetween } from "#pawl/core/geometry.js";
import { MARKER_DOTS } from "#pawl/core/marker.js";
import { Random } from "#pawl/core/random.js";
import { CameraFeed } from "#pawl/perception/camera-feed.js";
import { throughLens } from "#pawl/perception/lens.js";
import { readDescription } from "#pawl/robot/description/description.js";
import { Moves } from "#pawl/skills/moves.js";
import { Rig } from "../robot/rig.js";

const SO101 = readDescription(fileURLToPath(new URL("../robot/serial/so101.urdf", import.meta.url)), {
  tipLink: "tool",
});
const REACH = { metres: 0.06, radians: 0.26 };
const LENS = { fx: 600, fy: 590, cx: 322, cy: 236, distortion: { model: "plumb_bob", coefficients: [-0.3, 0.1] } };
const poseOf = (position, turn) => ({ position, rotation: fromAxisAngle(turn) });
const AHEAD = poseOf([0.01, -0.02, 0.45], [0.3, -0.2, 2]);
const TRUTH = {
  scene: poseOf([0.6, 0.2, 0.5], [1.2, 2.1, -0.6]),
  wrist: poseOf([0.04, 0.01, -0.05], [0.1, -0.3, 1.6]),
};

/** Gives the dots at any pose of the tool, with the marker straight ahead at the first. */
function eye(mount, start) {
  const random = new Random(1, mount);
  const cameraAt = (tool) => compose(mount === "wrist" ? tool : invert(tool), TRUTH[mount]);
  const marker = compose(cameraAt(start), AHEAD);
  return (tool) =>
    MARKER_DOTS.map(([x, y]) =>
      throughLens(LENS, transform(compose(invert(cameraAt(tool)), marker), [0.09 * x, 0.09 * y, 0])).map(
        (at) => at + 0.1 * random.normal(),
      ),
    );
}

async function tour(mount, { during = () => {}, ...arm } = {}) {
  const rig = new Rig({ hertz: 50, description: SO101, joints: [0, -0.3, 0.2, 1, 0], ...arm });
  const see = eye(mount, rig.tool);
  const feed = new CameraFeed({ name: "eye" }, 0.5);
  const step = () => {
    rig.step();
    const frame = {
      observedAt: rig.now,
      intrinsics: LENS,
      tool: rig.tool,
      data: Buffer.from(`${rig.frozen ?? rig.now}`),
    };
    feed.add(frame);
  };
  const clock = { now: () => rig.now, after: (_seconds, callback) => queueMicrotask(() => callback(step())) };
  const { reflex } = rig;
  const mover = new Moves(clock, reflex, { metresPerS: 0.1, radPerS: 0.5 });
  const pixels = { marker: async ({ tool }) => see(tool) };
  const walk = new MarkerTour({ cell: { clock, reflex }, senses: { shot: (frame) => frame }, feed, pixels, mover });
  rig.renews = false;
  const going = walk.go(await walk.look(), REACH, (view) => during(view, rig));
  // The reflex answers the tour's first request at its next step.
  step();
  const sightings = await going.catch((error) => error);
  await setImmediate();
  return { rig, sightings };
}

for (const mount of ["scene", "wrist"]) {
  const { rig, sightings } = await tour(mount);

  t.test(`a ${mount} camera with a distorting lens is found on an arm of five joints`, async (t) => {
    const { fit, problem } = judgeSurvey(mount, sightings, 0.005);
    t.same([problem, rig.faults], [undefined, []]);
    t.ok(distance(fit.pose.position, TRUTH[mount].position) < 0.003);
    t.ok(norm(turnBetween(fit.pose.rotation, TRUTH[mount].rotation)) < 0.005);
    t.ok(Math.abs(fit.markerWidthMetres - 0.09) < 0.001);
    t.ok(distance(rig.tool.position, sightings[0].tool.position) < 0.002, "it ends where it began");
    t.ok(
      rig.commands.every(({ openingMetres }) => openingMetres === undefined),
      "the gripper is left alone",
    );
  });

  t.test(`a poor fit of a ${mount} camera is refused`, async (t) => {
    const [{ tool: start }] = sightings;
    const see = eye(mount, start);
    const seenFrom = (change) =>
      sightings
        .map((sighting, i) => change(sighting.tool, i))
        .map(([tool, truly]) => ({ tool, intrinsics: LENS, dots: see(truly ?? tool) }));
    const problemOf = (views, as = mount) => judgeSurvey(as, views, 0.005).problem;
    t.match(problemOf(sightings.slice(0, 9)), /seen from 9 poses/);
    t.match(problemOf(sightings, mount === "scene" ? "wrist" : "scene"), /disagree/, "the wrong mount");
    t.match(problemOf(seenFrom((tool) => [{ ...tool, rotation: start.rotation }])), /do not fix/, "no turns");
    const slipped = (tool, i) => [tool, { ...tool, position: add(tool.position, [0, i > 12 ? 0.02 : 0, 0]) }];
    t.match(problemOf(seenFrom(slipped)), /disagree|do not fix/, "a marker that slips");
  });
}

t.test("a stop, a touch or a frozen camera ends the tour where it is", async (t) => {
  const causes = {
    interrupted: (rig) => rig.reflex.raise("interrupted", "SIGINT"),
    cameraLost: (rig) => Object.assign(rig, { frozen: 1 }),
    contact: (rig) => Object.assign(rig, { push: 40 }),
  };
  for (const [code, cause] of Object.entries(causes)) {
    let views = 0;
    const during = (view, rig) => {
      views = view;
      rig.sense = (sample) => sample.force.set([0, 0, rig.push ?? 0]);
      if (view === 3) cause(rig);
    };
    const { rig, sightings } = await tour("scene", {
      during,
      output: { signals: { opening: false, effort: false, wrench: "base" } },
    });
    t.same([sightings.code, views], [code, 3]);
    t.ok(rig.reflex.body().atRest);
  }
});
