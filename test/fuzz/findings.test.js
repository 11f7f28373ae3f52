// What fuzzing has found, each in its smallest form.
import { readFileSync } from "node:fs";
import t from "tap";
import { decode } from "#pawl/models/openpi/codec.js";
import { parseDescription } from "#pawl/robot/description/description.js";
import { intrinsicsOf } from "#pawl/robot/ros/camera-info.js";
import { planTask } from "#pawl/task/plan.js";

const valueIn = (hex) => decode(Buffer.from(`82 a161 ${hex} a162 00`.replaceAll(" ", ""), "hex")).a;

t.test("msgpack's extensions and deep nesting are refused before the library reads them", async (t) => {
  t.throws(() => valueIn("d4 72 40 91 a178 01"), /holds a msgpack extension/, "a record, which it would compile");
  t.throws(() => valueIn("d4 72 40 01"), /holds a msgpack extension/, "a broken one");
  t.throws(() => valueIn(`${"91".repeat(100_000)} 00`), /nests more than 16 deep/);
  t.throws(() => valueIn("dd ffffffff"), /cut short/);
  t.throws(() => decode(Buffer.of(0xde, 0)), /cut short/);
});

t.test("each plain kind of value is still read", async (t) => {
  // Each is followed by another, and is filled with what would be an extension if its length were misread.
  const filler = (bytes) => "d4".repeat(bytes);
  const widths = { cc: 1, cd: 2, ce: 4, cf: 8, d0: 1, d1: 2, d2: 4, d3: 8, ca: 4, cb: 8, "7f": 0, e0: 0 };
  for (const [first, bytes] of Object.entries(widths)) t.type(valueIn(first + filler(bytes)), "number", first);
  t.strictSame(["c0", "c2", "c3"].map(valueIn), [null, false, true]);
  for (const head of ["c4 11", "c5 0011", "c6 00000011"]) t.equal(valueIn(head + filler(17)).length, 17, head);
  for (const head of ["b2", "d9 12", "da 0012", "db 00000012"])
    t.equal(valueIn(head + "d490".repeat(9)), "Ԑ".repeat(9));
  for (const head of ["92", "dc 0002", "dd 00000002"]) t.strictSame(valueIn(`${head} 01 02`), [1, 2]);
  for (const head of ["81", "de 0001", "df 00000001"]) t.strictSame(valueIn(`${head} a178 02`), { x: 2 });
  t.equal(valueIn(`${"91".repeat(15)} 07`).flat(15)[0], 7);
});

t.test("a URDF's lengths, angles and masses are bounded", async (t) => {
  const xml = readFileSync(new URL("../robot/ros/arm.urdf", import.meta.url), "utf8");
  const changed = (from, to) => parseDescription(xml.replace(from, to), { tipLink: "tool" });
  for (const [from, to] of [
    // With this one, the guard's check never ended.
    ['xyz="0 -0.316 0"', 'xyz="0 -1e30 0"'],
    ['rpy="0 0 0"', 'rpy="1e200 0 0"'],
    ['<axis xyz="0 0 1"', '<axis xyz="0 0 1e200"'],
    ['mass value="2"', 'mass value="1.7e308"'],
  ]) {
    t.throws(() => changed(from, to), { code: "badUrdf", message: /the limit is 1000000/ }, to);
  }
  t.strictSame(changed('mass value="2"', 'mass value="5e-324"').joints[0].centreOfMass, [0, 0, 0]);
  t.equal(changed('upper="2.8973"', 'upper="1e16"').joints[0].upper, 1e16, "a range may stand for no limit");
});

t.test("intrinsics that would overflow or vanish count as none", async (t) => {
  const fitted = (width, fx, cx) =>
    intrinsicsOf({ width, height: width, k: [fx, 0, cx, 0, 9, 3, 0, 0, 1], p: [] }, { width: 8, height: 8 }, false);
  t.equal(fitted(4, 9, 1.7e308), undefined);
  t.equal(fitted(32, 5e-324, 4), undefined);
  t.match(fitted(4, 9, 2), { fx: 18, cx: 4.5 });
});

t.test("instructions", async (t) => {
  t.equal(planTask("pick up the \u202ecan")[0].text, "pick up the can", "no mark that reorders a line is kept");
  for (const name of ["\u202e", "*", "\u200b"]) t.throws(() => planTask(`close ${name}`), { code: "unclearTask" });
  t.equal(planTask("pick up the 🧊")[0].effect.subject, "🧊");
  // Looking for what to repeat took seconds before the plan's length was checked, and would have found it unclear.
  const clauses = Array.from({ length: 80 }, (_, number) => `open d${number}, close d${number}`);
  t.throws(() => planTask(`${clauses.join(", ")} twice`), { code: "taskTooLong", message: /subgoals/ });
});
