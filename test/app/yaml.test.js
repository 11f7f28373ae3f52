import t from "tap";
import { inspectConfig } from "#pawl/app/config/load.js";
import { readYaml } from "#pawl/core/yaml.js";

const nested = (depth) => `${"[".repeat(depth)}${"]".repeat(depth)}`;

t.test("nesting and aliases are bounded, and the refusal says where", async (t) => {
  t.same(readYaml(nested(60)).flat(60), []);
  t.throws(() => readYaml(`a: 1\nb: ${nested(100_000)}`), { message: "it is nested over 64 deep", line: 2 });
  t.throws(() => readYaml(`${"- ".repeat(100_000)}1`), /nested over 64/);
  t.throws(() => readYaml(`a: &a 1\nb: [${"*a,".repeat(1001)}]`), /over 1000 aliases/);
  const starred = Array.from({ length: 1001 }, () => "- |\n  * a bullet\n- '*'\n").join("");
  t.equal(readYaml(starred).length, 2002, "a star in text is no alias");
});

t.test("a repeated key is refused at its place, and merges are no repeats", async (t) => {
  t.throws(() => readYaml("a:\n  b: 1\n  c: 2\n  b: 3"), { message: "Map keys must be unique", line: 4, column: 3 });
  t.same(readYaml("a: &a {x: 1}\nb: &b {y: 2}\nc:\n  <<: *a\n  <<: *b\n  x: 3").c, { x: 3, y: 2 });
});

t.test("of many unknown keys only the first are listed", async (t) => {
  const overrides = Array.from({ length: 50 }, (_, i) => [`limits.odd${i}`, 1]);
  const { problems } = inspectConfig(undefined, overrides);
  t.equal(problems.length, 21);
  t.same(problems.at(-1), { where: "limits", message: "has 30 more keys that are not known." });
});
