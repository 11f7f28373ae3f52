import t from "tap";
import { boxOfPlace, marginOf, nounsIn, parseName, parsePlace, pick, spotFor } from "#pawl/perception/relations.js";

const ROBOT = { viewpointDegrees: 0, tieMetres: 0.015, besideMetres: 0.1 };
const FACING = { ...ROBOT, viewpointDegrees: 180 };
const cube = (x, y, z = 0.02) => ({ centre: [x, y, z], yaw: 0, halfMetres: [0.02, 0.02, 0.02] });
const plate = { centre: [0.5, 0, 0.005], yaw: 0, halfMetres: [0.06, 0.06, 0.005] };
const bin = boxOfPlace({ minMetres: [0.4, 0.3, 0], maxMetres: [0.6, 0.4, 0.06] });

t.test("a name is a noun, a side and a relation", async (t) => {
  const where = (relation, ...anchors) => ({ relation, anchors });
  const names = {
    "the soup can": { noun: "soup can" },
    "The Left  red cube": { noun: "red cube", side: "left" },
    "rightmost cube": { noun: "cube", side: "right" },
    "book on the left": { noun: "book", side: "left" },
    "bowl in the middle": { noun: "bowl", side: "middle" },
    "cube on the table": { noun: "cube" },
    "cube on the left of the bin": { noun: "cube", where: where("leftOf", "bin") },
    "cube that is in front of the bin": { noun: "cube", where: where("frontOf", "bin") },
    "cube on the left plate": { noun: "cube", where: where("on", "left plate") },
    "cube next to the plate on the left": { noun: "cube", where: where("nextTo", "plate on the left") },
    "back cube between the salt and pepper and the bin": {
      noun: "cube",
      side: "back",
      where: where("between", "salt and pepper", "bin"),
    },
    "cube between the bins": { noun: "cube between the bins" },
    left: { noun: "left" },
    "": { noun: "" },
  };
  for (const [name, phrase] of Object.entries(names)) t.same(parseName(name), phrase, name);
  const known = (name) => name === "left burner";
  t.same(nounsIn("pan on the left burner", known), ["pan", "left burner"]);
  t.same(nounsIn("cube between the left cup and the bin next to the plate"), ["cube", "cup", "bin", "plate"]);
  t.equal(nounsIn(`cube${" on the cube".repeat(500)}`).length, 1, "a very long name is plain");
  t.same(parsePlace("right of the plate"), where("rightOf", "plate"));
  t.same(parsePlace("front of the stove"), where("frontOf", "stove"));
  for (const name of ["plate", "left plate", "under the plate", "in the bin"]) t.equal(parsePlace(name), undefined);
});

t.test("geometry says which thing is meant, or that it cannot", async (t) => {
  const meant = (name, cubes, anchors = [], settings = ROBOT) => {
    const choice = pick(parseName(name), cubes, anchors, settings);
    return choice.index ?? choice.answer;
  };
  const row = [cube(0.5, -0.12), cube(0.45, 0.2), cube(0.62, 0.02)];
  const sides = ["left", "right", "front", "back", "middle"].map((side) => `${side} cube`);
  t.same(
    sides.map((name) => meant(name, row)),
    [1, 0, 1, 2, 2],
  );
  t.same(
    sides.map((name) => meant(name, row, [], FACING)),
    [0, 1, 2, 1, 2],
  );
  t.equal(meant("left cube", [cube(0.4, 0.1), cube(0.6, 0.11)]), "ambiguous");
  t.equal(meant("middle cube", row.slice(1)), "ambiguous");
  t.equal(meant("left cube", []), "none");
  t.equal(meant("cube between the plate and the bin", row, [plate, bin]), 1);
  t.equal(meant("cube between the plate and the bin", [row[0], row[2]], [plate, bin]), "none");
  t.equal(meant("cube right of the plate", row, [plate]), 0);
  t.equal(meant("cube right of the bin", row, [bin]), "ambiguous");
  t.equal(meant("cube left of the plate", [row[0], cube(0.7, 0.1)], [plate]), 1, "at a slant");
  t.equal(meant("cube next to the plate", row, [plate]), "ambiguous");
  t.equal(meant("cube next to the plate", row.slice(0, 2), [plate]), 0);
  t.equal(meant("cube next to the plate", [cube(0.5, 0, 0.03), row[1]], [plate]), "none");
  t.equal(meant("cube on the plate", [row[0], cube(0.5, 0, 0.03)], [plate]), 1);
  t.equal(meant("cube in the bin", [cube(0.5, 0.35, 0.2), cube(0.58, 0.35)], [bin]), 1);
  t.equal(meant("cube nearest to the red cube", row, [row[0]]), 2, "never the anchor itself");
  const rod = { centre: [0.5, 0, 0.01], yaw: Math.PI / 2, halfMetres: [0.01, 0.2, 0.01] };
  t.equal(meant("cube next to the rod", [cube(0.5, 0.15), cube(0.75, 0)], [rod]), 1, "a box's turn counts");
});

t.test("the spot for a relation is within it, and within no opposite one", async (t) => {
  const held = cube(0.3, -0.3);
  const ways = ["leftOf", "rightOf", "frontOf", "behind"];
  for (const settings of [ROBOT, FACING, { ...ROBOT, viewpointDegrees: 35 }]) {
    for (const relation of [...ways, "nextTo", "between"]) {
      const anchors = relation === "between" ? [plate, bin] : [plate];
      const placed = { ...held, centre: spotFor({ relation }, anchors, held, settings) };
      t.ok(marginOf(relation, placed, anchors, settings) > 0.02, relation);
      const holding = ways.filter((way) => marginOf(way, placed, anchors, settings) > 0);
      if (ways.includes(relation)) t.same(holding, [relation]);
    }
  }
});
