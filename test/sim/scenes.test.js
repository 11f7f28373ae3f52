import { join } from "node:path";
import t from "tap";
import { loadConfig } from "#pawl/app/config/load.js";
import { chooseDisturbances } from "#pawl/sim/disturbances/names.js";
import { LONG } from "../support/long.js";
import { play } from "./play.js";

t.setTimeout(240_000);

t.test("each scene's things reach the config, under a user's own", (t) => {
  const names = (scene, file) => {
    const { objects, places } = loadConfig(file, [["embedded.scene", scene]]);
    return [...Object.keys(objects), ...Object.keys(places)];
  };
  const sorting = ["red cube", "green cube", "blue cube", "yellow cube", "bin"];
  t.same([names("sort"), names("stack")], [sorting, sorting]);
  t.same(names("drawer"), ["red cube", "blue block", "drawer handle", "drawer"]);
  t.same(names("push"), ["red cube", "blue block", "green mat"]);
  const mine = "cell: {kind: embedded}\nobjects: {mug: {colour: white, sizeMetres: 0.1}}";
  const file = join(t.testdir({ "cell.yaml": mine }), "cell.yaml");
  t.same(names("sort", file), sorting.toSpliced(4, 0, "mug"));
  t.same(names("push", file), ["red cube", "blue block", "mug", "green mat"]);
  t.end();
});

t.test("mixed draws from what applies to the scene", (t) => {
  const drawn = (scene) =>
    new Set(Array.from({ length: 60 }, (_, seed) => chooseDisturbances("mixed", seed, scene)).flat());
  t.same(
    [...drawn("drawer").values()].filter((name) => !drawn("push").has(name)),
    ["handle-slip"],
  );
  t.same(
    [...drawn("push").values()].filter((name) => !drawn("stack").has(name)),
    ["short-push"],
  );
  t.throws(() => chooseDisturbances("handle-slip", 1, "push"), { code: "badConfig", message: /--scene drawer/ });
  t.end();
});

t.test("given the whole task, the blind stand-in fills the drawer and pushes the cube", LONG, async (t) => {
  t.match(await play({ scene: "drawer", seed: 3 }), { success: true, lifts: 1, limitViolations: 0 });
  t.match(await play({ scene: "push", seed: 3 }), { success: true, lifts: 0, limitViolations: 0 });
});

t.test("it does not notice that a push or a pull has failed", LONG, async (t) => {
  const cases = [
    ["push", "short-push"],
    ["push", "slip"],
    ["push", "miss"],
    ["drawer", "handle-slip", "open the drawer"],
    ["drawer", "miss", "open the drawer"],
  ];
  for (const [scene, disturb, task] of cases) {
    const result = await play({ scene, disturb, seed: 4 }, { task });
    t.match(result, { success: false, disturbances: [disturb], armStill: true }, `${scene} ${disturb}`);
  }
});

t.test("the retrying stand-in takes up a drawer that is part open, and one that is ajar", async (t) => {
  const embedded = { scene: "drawer", disturb: "slip,short-push", seed: 5 };
  const result = await play(embedded, { preset: "stand-in-retrying", task: "open the drawer and close it" });
  t.match(result, { success: true, disturbances: ["slip", "short-push"] });
});

t.test("it pushes on from where the cube was left", async (t) => {
  const result = await play({ scene: "push", disturb: "short-push", seed: 5 }, { preset: "stand-in-retrying" });
  t.match(result, { success: true, disturbances: ["short-push"] });
});

t.test("a missed grasp is no lift", async (t) => {
  const task = "pick up the cube and put it back, twice";
  const result = await play({ disturb: "miss", seed: 4 }, { task });
  t.match(result, { success: false, disturbed: true, lifts: 1 });
});
