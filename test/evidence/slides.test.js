import t from "tap";
import { loadConfig } from "#pawl/app/config/load.js";
import { ORIGIN } from "#pawl/core/effects.js";
import { adviceOn } from "#pawl/evidence/advice.js";
import { Panel } from "#pawl/evidence/panel.js";
import { WorkerPixels } from "#pawl/perception/pixels/index.js";
import { CELL, claimsOn, panelParts } from "./painted.js";

const pixels = new WorkerPixels();
t.teardown(() => pixels.close());
const parts = await panelParts(pixels);

const OPEN = { kind: "open", subject: "drawer" };
const CLOSED = { kind: "closed", subject: "drawer" };
const ballTo = (kind, target) => ({ kind, subject: "ball", target });
const out = (...metres) => ({ blue: metres.map((x) => [x, 0, 0.04]) });
const ball = (...xs) => ({ red: xs.map((x) => [x, 0, 0.02]) });

/** Each row: what it shows, the effect, the scenes, the stance and the reason. */
async function check(t, witness, rows) {
  for (const [name, effect, scenes, stance, reason = /./] of rows)
    t.match((await claimsOn(parts, effect, scenes))[witness], { stance, reason }, name);
}

t.test("geometry reads a drawer from its handle", (t) =>
  check(t, "geometry", [
    ["open, by depth", OPEN, { now: out(0.11) }, "supports", /1[01]\d mm out of 120 mm, by depth/],
    ["open, by two views", OPEN, { now: out(0.11), cameras: 2 }, "supports", /two views/],
    ["closed", CLOSED, { now: out(0) }, "supports"],
    ["half way is not open", OPEN, { now: out(0.06) }, "refutes"],
    ["ajar is not closed", CLOSED, { now: out(0.02) }, "refutes"],
    ["on the line", OPEN, { now: out(0.084) }, "cannotTell", /near the line/],
    ["still sliding", OPEN, { before: out(0.1), now: out(0.11) }, "cannotTell", /at rest/],
    ["held open", OPEN, { now: { ...out(0.11), tool: [0.11, 0, 0.05] } }, "cannotTell", /hand/],
    [
      "only just let go",
      OPEN,
      { before: { ...out(0.11), tool: [0.11, 0, 0.05] }, now: out(0.11) },
      "cannotTell",
      /hand/,
    ],
    ["a lookalike beside the path", OPEN, { now: { blue: [[0.11, 0.06, 0.015]] } }, "cannotTell", /not seen/],
    [
      "does not stand in for the handle",
      OPEN,
      {
        now: {
          blue: [
            [0.11, 0.06, 0.015],
            [0, 0, 0.04],
          ],
        },
      },
      "refutes",
    ],
    ["a lookalike on the path", OPEN, { now: out(0, 0.11) }, "cannotTell", /two places/],
    ["and the hand over the real one", OPEN, { now: { ...out(0.11), tool: [0, 0, 0.05] } }, "cannotTell", /may hide/],
    ["one in line with the path, but behind it", OPEN, { now: { blue: [[0.11, 0.035, 0.008]] } }, "cannotTell"],
    [
      "seen by one of two cameras",
      OPEN,
      { now: { ...out(0.11), grey: [[0.105, 0, 0.1]] }, cameras: 2 },
      "cannotTell",
      /never confirms/,
    ],
  ]),
);

t.test("a hand that hides any part of the handle or the thing causes no false claim", async (t) => {
  for (const [effect, scene, [x, z], never] of [
    [CLOSED, out(0.013), [0.013, 0.04], "supports"],
    [CLOSED, out(0.003), [0.003, 0.04], "refutes"],
    [ballTo("at", "mat"), ball(0.027), [0.027, 0.02], "supports"],
    [ballTo("at", "mat"), ball(0.035), [0.035, 0.02], "refutes"],
  ]) {
    const stances = new Set();
    for (let aside = -0.032; aside < 0.033; aside += 0.008) {
      const now = { ...scene, grey: [[x + aside, -0.05, z + 0.047]] };
      for (const { stance } of Object.values(await claimsOn(parts, effect, { now }))) stances.add(stance);
    }
    t.notOk(stances.has(never), `${effect.kind} at ${x} never ${never}`);
  }
});

t.test("geometry on a push", (t) => {
  const [MAT, CUP, DRAWN] = ["mat", "mug", "drawn"].map((target) => ballTo("at", target));
  const green = [[0.1, 0, 0.02]];
  return check(t, "geometry", [
    ["arrived", MAT, { start: ball(-0.08), now: ball(0.08) }, "supports"],
    ["by two views", MAT, { now: ball(0.08), cameras: 2 }, "supports"],
    ["there since an earlier try", MAT, { start: ball(0.08), now: ball(0.08) }, "supports"],
    ["short", MAT, { start: ball(-0.08), now: ball(0) }, "refutes"],
    ["too far", MAT, { now: ball(0.15) }, "refutes"],
    ["carried over it", MAT, { now: { red: [[0.08, 0, 0.08]] } }, "refutes"],
    ["still pushed", MAT, { now: { ...ball(0.08), tool: [0.05, 0, 0.02] } }, "cannotTell", /hand/],
    ["rolling", MAT, { before: ball(0.07), now: ball(0.08) }, "cannotTell", /at rest/],
    ["a twin lay there, and it falls short", MAT, { start: ball(-0.08, 0.1), now: ball(-0.02, 0.1) }, "refutes"],
    [
      "a twin lay there, and it is hidden",
      MAT,
      { start: ball(-0.08, 0.1), now: ball(0.1) },
      "cannotTell",
      /before the push/,
    ],
    ["twins, and none is seen to move", MAT, { now: ball(-0.08, 0.1) }, "cannotTell", /something like it/],
    ["a twin stays behind", MAT, { start: ball(-0.1, -0.03), now: ball(-0.1, 0.08) }, "supports"],
    ["beside an object", CUP, { now: { ...ball(0.045), green } }, "supports"],
    ["far from it", CUP, { now: { ...ball(0), green } }, "refutes"],
    ["with the object unseen", CUP, { now: ball(0.045) }, "cannotTell"],
    ["into a drawn place", DRAWN, { start: ball(-0.08), now: ball(0.08), cameras: 2 }, "supports"],
    ["with no picture of the start", DRAWN, { now: ball(0.08), cameras: 2 }, "cannotTell"],
  ]);
});

t.test("scene tracks on a slide", (t) =>
  check(t, "sceneTracks", [
    ["far enough, and stayed", OPEN, { start: out(0), now: out(0.11) }, "supports", /the right way/],
    ["not moved", OPEN, { start: out(0), now: out(0) }, "refutes", /no nearer/],
    ["the wrong way", CLOSED, { start: out(0.06), now: out(0.11) }, "refutes", /wrong way/],
    ["open already", OPEN, { start: out(0.11), now: out(0.11) }, "cannotTell"],
    ["creeping back", OPEN, { start: out(0), before: out(0.114), now: out(0.11) }, "refutes", /still move/],
    ["nudged once earned", OPEN, { before: out(0.114), now: out(0.11), earned: true }, "cannotTell"],
    ["pushed home", ballTo("at", "mat"), { start: ball(-0.08), now: ball(0.08) }, "supports"],
    ["pushed away", ballTo("at", "mat"), { start: ball(-0.03), now: ball(-0.1) }, "refutes", /wrong way/],
  ]),
);

t.test("a drawer's inside moves with it", (t) => {
  const IN = ballTo("in", "drawer");
  return check(t, "geometry", [
    ["in the open drawer", IN, { now: { ...out(0.12), ...ball(0.03) } }, "supports"],
    ["the same spot, with the drawer closed", IN, { now: { ...out(0), ...ball(0.04) } }, "refutes", /drawer is closed/],
    ["where the inside was", IN, { now: { ...out(0.12), ...ball(-0.08) } }, "refutes", /by depth$/],
    ["with the handle unseen", IN, { now: ball(0.03) }, "cannotTell"],
    ["hidden in the closed drawer", IN, { now: out(0), earned: true }, "cannotTell"],
    ["seen elsewhere", IN, { now: { red: [[0, 0.12, 0.02]] }, earned: true }, "refutes"],
  ]);
});

t.test("putting a thing back", async (t) => {
  const BACK = ballTo("at", ORIGIN);
  const graspedAt = { position: [0.05, 0, 0.02] };
  await check(t, "geometry", [
    ["where it was", BACK, { now: ball(0.06), graspedAt }, "supports"],
    ["somewhere else", BACK, { now: ball(0), graspedAt }, "refutes"],
    ["on top of what took its place", BACK, { now: { red: [[0.05, 0, 0.065]] }, graspedAt }, "refutes"],
    ["with no grasp to go by", BACK, { now: ball(0.05) }, "cannotTell"],
  ]);
  const holding = { now: ball(0.08), grip: "holding" };
  t.same(Object.keys(await claimsOn(parts, ballTo("at", "mat"), holding)), ["sceneTracks", "geometry"], "a push");
  t.same(Object.keys(await claimsOn(parts, ballTo("at", "mat"), { ...holding, graspedAt })), ["grip", "geometry"]);
});

t.test("what cannot be judged comes with advice", async (t) => {
  const sights = [{ camera: { name: "front", mount: "scene" }, calibrated: true, hasDepth: true }];
  const objects = { ...CELL.objects, "yellow ball": CELL.objects["red ball"] };
  const twoBalls = await panelParts(pixels, { objects });
  for (const [effect, advice, cell = parts] of [
    [{ kind: "open", subject: "microwave" }, /travelMetres.*verifier\.confirms.*hinged door/],
    [{ kind: "closed", subject: "mat" }, /slides like a drawer/],
    [{ kind: "turned_on", subject: "red ball" }, /verifier\.confirms/],
    [ballTo("on", "drawer"), /only be judged in "drawer"/],
    [ballTo("at", "front of the stove"), /give "stove" a size/],
    [ballTo("at", "mat"), /"ball" could be any of: red ball, yellow ball/, twoBalls],
  ]) {
    t.same(
      new Panel(cell).able(effect, sights).filter(({ witness }) => witness !== "grip"),
      [],
    );
    t.match(adviceOn(effect, cell, []), advice);
  }
  t.same(new Panel(parts).able(OPEN, [{ ...sights[0], hasDepth: false }]), [{ witness: "sceneTracks" }]);
  t.match(adviceOn(OPEN, parts, []), /a calibrated camera with depth, or two without/);
});

t.test("a drawer that is stated badly is refused", async (t) => {
  const { "top drawer": drawer } = CELL.places;
  const load = (place) => () =>
    loadConfig(undefined, Object.entries({ "objects.knob": CELL.objects.knob, "places.drawer": place }));
  t.doesNotThrow(load(drawer));
  const { travelMetres: _, ...unmeasured } = drawer;
  t.throws(load(unmeasured), /places\.drawer\.travelMetres is missing/);
  t.throws(load({ ...drawer, handle: "nob" }), /names no object.*Did you mean "knob"/);
  t.throws(load({ ...drawer, travelMetres: [0, 0, 0] }), /too short to tell open from closed/);
  t.throws(load({ ...drawer, ...CELL.places.drawn }), /cannot move with a drawer/);
});
