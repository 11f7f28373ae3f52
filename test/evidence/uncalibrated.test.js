// The witnesses that need no calibration, on blobs and tracks that are set up exactly.
import t from "tap";
import { loadConfig } from "#pawl/app/config/load.js";
import { NO_ROTATION } from "#pawl/core/geometry.js";
import { Catalogue } from "#pawl/evidence/catalogue.js";
import { lostWitnesses } from "#pawl/evidence/lost.js";
import { sortByTable } from "#pawl/evidence/tally.js";
import { judgeDrawn } from "#pawl/evidence/witnesses/drawn.js";
import { identify } from "#pawl/evidence/witnesses/identity.js";
import { Witnesses } from "#pawl/evidence/witnesses.js";
import { CameraFeed } from "#pawl/perception/camera-feed.js";
import { discMask } from "#pawl/perception/masks.js";

const settings = loadConfig(undefined).evidence;
const SIZE = { width: 101, height: 101 };
const MIDDLE = { left: 0.4, top: 0.4, right: 0.6, bottom: 0.6 };
const toolAt = (z) => ({ position: [0, 0, z], rotation: NO_ROTATION });

const blobOf = ([x, y, radius]) => ({
  centroid: [x, y],
  areaPixels: Math.PI * radius ** 2,
  box: { left: Math.max(x - radius, 0), top: Math.max(y - radius, 0), right: x + radius, bottom: y + radius },
  mask: discMask(SIZE, { centre: [x, y], radius }),
});

/** `before` and `after` are discs: x, y and radius. */
function lookAt(camera, { before, after = before, grip = "open", thin = false, lifted = 0.2 }) {
  const shot = (discs, observedAt, z) => ({ frame: { ...SIZE, observedAt }, tool: toolAt(z), discs });
  return {
    effect: { target: "bin" },
    thing: { name: "x", thin },
    since: { tool: toolAt(0) },
    strips: [],
    bareStrips: [{ camera, before: shot(before, 0, 0), after: shot(after, 0.5, lifted) }],
    blind: [],
    find: async (_thing, { discs }) => discs.map(blobOf),
    body: () => ({ observedAt: 0.5, grip }),
  };
}

t.test("a drawn place", async (t) => {
  const [inside, outside] = [
    [50, 50, 5],
    [80, 50, 5],
  ];
  const cases = [
    ["within", { before: [inside] }, "supports"],
    ["within, with a speck elsewhere", { before: [inside, [9, 9, 2]] }, "supports"],
    ["outside", { before: [outside] }, "refutes"],
    ["outside, with a speck within", { before: [outside, [50, 50, 2]] }, "refutes"],
    ["on the edge", { before: [[60, 50, 5]] }, "cannotTell"],
    ["a twin", { before: [inside, outside] }, "cannotTell"],
    ["unseen", { before: [] }, "cannotTell"],
    ["rolling through", { before: [[45, 50, 5]], after: [inside] }, "cannotTell"],
    ["held over it", { before: [inside], grip: "holding" }, "cannotTell"],
    ["perhaps held over it", { before: [inside], grip: "empty", thin: true }, "cannotTell"],
    ["the hand still there", { before: [inside], lifted: 0.005 }, "cannotTell"],
  ];
  for (const [name, scene, stance] of cases) {
    const look = lookAt({ name: "top" }, scene);
    t.has(await judgeDrawn(look, { camera: "top", region: MIDDLE }, [], settings), { stance }, name);
  }
});

t.test("what lay in a drawn place before the grasp does not pass for the thing", async (t) => {
  /** The camera sees `lying` throughout, and the thing first at the left and then at `ends`. */
  const stanceOf = async (lying, ends) => {
    const feed = new CameraFeed({ name: "top", mount: "scene" }, 0.5);
    const moments = [
      ["open", [[10, 50, 3]]],
      ["closed", [[10, 50, 3]]],
      ["closed", ends],
      ["open", ends],
      ["open", ends],
    ];
    for (const [i, [gripperCommand, discs]] of moments.entries()) {
      const frame = { ...SIZE, encoding: "mono8", data: Uint8Array.of(i), camera: "top", observedAt: 3 * i };
      feed.add({ ...frame, discs: [...lying, ...discs] }, { gripperCommand });
    }
    const witnesses = new Witnesses({
      clock: { now: () => 12, after: () => () => {} },
      senses: {
        feeds: [feed],
        feed: () => feed,
        body: () => ({ observedAt: 12, grip: "open" }),
        shot: (frame) => ({ frame, tool: toolAt(0.2) }),
      },
      pixels: { quality: async () => ({ brightness: 255, texturedShare: 1 }) },
      recogniser: { knows: () => true, find: async (_name, { discs }) => discs.map(blobOf) },
      catalogue: new Catalogue({}, { bin: { camera: "top", region: MIDDLE } }),
      settings,
    });
    const effect = { kind: "in", subject: "x", target: "bin" };
    const { claims } = await witnesses.look({ effect, since: { observedAt: 8, tool: toolAt(0) }, notBefore: 8 });
    return claims.find(({ witness }) => witness === "geometry").stance;
  };
  t.equal(await stanceOf([], [[50, 50, 3]]), "supports");
  t.equal(await stanceOf([[45, 45, 3]], [[55, 55, 3]]), "supports", "beside its twin");
  t.equal(await stanceOf([[45, 45, 3]], []), "cannotTell", "a twin, with the thing out of sight");
  t.equal(await stanceOf([[50, 50, 9]], [[80, 50, 3]]), "cannotTell", "a bin of its colour, with the thing outside");
});

t.test("identity from a wrist camera", async (t) => {
  const held = [50, 50, 14];
  const cases = [
    ["carried", { before: [held] }, "supports"],
    ["carried past its twin", { before: [held, [12, 12, 8]] }, "supports"],
    ["left straight below", { before: [held], after: [[50, 50, 11]] }, "cannotTell"],
    ["left, and sliding away", { before: [held], after: [[50, 55, 14]] }, "cannotTell"],
    ["fingers of its colour, closed on air", { before: [[50, 28, 30]], grip: "empty", thin: true }, "cannotTell"],
    ["so large that it leaves the picture", { before: [[50, 28, 30]], grip: "holding" }, "supports"],
    ["too thin to feel", { before: [held], grip: "empty", thin: true }, "supports"],
    ["with no lift", { before: [held], lifted: 0.005 }, "cannotTell"],
    ["elsewhere", { before: [[12, 12, 8]] }, "refutes"],
    ["a speck elsewhere", { before: [[12, 12, 2]] }, "cannotTell"],
  ];
  for (const [name, scene, stance] of cases)
    t.has(await identify(lookAt({ name: "wrist", betweenFingers: MIDDLE }, scene), settings, 0), { stance }, name);
});

t.test("points are still only beside a moving table, and not if they draw together", async (t) => {
  const tracks = (move) =>
    [
      [-4, 0],
      [4, 0],
      [0, 4],
      [0, -4],
    ].map((from) => ({ from, to: move(from) }));
  const slid = (pixels) => tracks(([x, y]) => [x + pixels, y]);
  t.same(sortByTable(slid(0.3), slid(20)), { usable: 4, carried: 4, left: 0 });
  t.same(sortByTable(slid(25), slid(20)), { usable: 4, carried: 0, left: 4 });
  t.same(sortByTable(slid(0), slid(3)), { usable: 0, carried: 0, left: 0 });
  t.has(
    sortByTable(
      tracks(([x, y]) => [0.8 * x, 0.8 * y]),
      slid(20),
    ),
    { carried: 0 },
  );
});

t.test("the witnesses that are lost, and why", async (t) => {
  const feed = (mount, camera, frame) => {
    const made = new CameraFeed({ name: mount, mount, ...camera }, 0.5);
    if (frame) made.add({ observedAt: 0, ...frame });
    return made;
  };
  const lost = (...feeds) => Object.fromEntries(lostWitnesses(feeds).map(({ witness, why }) => [witness, why]));
  const [pose, intrinsics] = [toolAt(1), {}];
  t.same(lost(feed("scene", { pose }, { intrinsics }), feed("wrist", {}, { intrinsics, pose })), {});
  t.same(Object.keys(lost(feed("scene", { pose }, { intrinsics, depth: {} }))), ["wristTracks"]);
  t.same(Object.keys(lost(feed("scene", {}, {}), feed("wrist", { betweenFingers: MIDDLE }, {}))), [
    "sceneTracks",
    "geometry",
  ]);
  t.match(lost(feed("scene", { pose }), feed("wrist", {}, { intrinsics })), {
    sceneTracks: /"scene" has sent no frame/,
    wristTracks: /"wrist" has no pose.*cameras.wrist.betweenFingers/,
    identity: /betweenFingers/,
    geometry: /drawn/,
  });
});

t.test("a thing that closed fingers cannot feel is thin without being marked", async (t) => {
  const catalogue = new Catalogue(
    { card: { sizeMetres: 0.08, heightMetres: 0.002 }, die: { sizeMetres: 0.01 } },
    {},
    0.004,
  );
  t.same([catalogue.thing("card").thin, catalogue.thing("die").thin], [true, false]);
});
