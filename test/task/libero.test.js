import { existsSync, readFileSync } from "node:fs";
import t from "tap";
import { planTask } from "#pawl/task/plan.js";

const FILE = new URL("../../../shared/reference/libero-tasks.json", import.meta.url);
const skip = !existsSync(FILE) && "../shared is absent";

// The scorer knows LIBERO's goals and nothing of the grammar.
const KINDS = { on: "on", in: "in", open: "open", close: "closed", turnon: "turned_on" };
/** What LIBERO's instructions call the things whose ids say otherwise. */
const CALLED = {
  akita_black_bowl: "bowl",
  porcelain_mug: "white mug",
  white_yellow_mug: "yellow and white mug",
  black_book: "book",
  flat_stove: "stove",
  wine_rack: "rack",
  desk_caddy: "back compartment",
};

/** The words with which the name of a goal's thing must end, before any preposition. */
function called(id) {
  const [, thing, side] = /table_(\w+)_(front|right)_region$/.exec(id) ?? [];
  if (side) return `${side} of the ${thing}`;
  const [, drawer] = /cabinet_\d_(top|middle|bottom)_region$/.exec(id) ?? [];
  if (drawer) return `${drawer} drawer`;
  const base = id.replace(/_\d.*/, "").replace(/^\w+_cabinet/, "cabinet");
  return CALLED[base] ?? base.replaceAll("_", " ");
}

function meets(language, { kind, subject, target }, [predicate, ...ids]) {
  const names = target === undefined ? [subject] : [subject, target];
  const spoken = (name, i) =>
    language.includes(name) && !/^(the|an?) /.test(name) && new RegExp(`^(\\w+ )?${called(ids[i])}\\b`).test(name);
  // A region of the table is a place, and where the goal and the instruction differ, the instruction counts.
  const wanted = /table_/.test(ids[1]) ? "at" : language.endsWith(` in the ${target}`) ? "in" : KINDS[predicate];
  return kind === wanted && names.length === ids.length && names.every(spoken);
}

t.test("LIBERO's instructions end with LIBERO's goals", { skip }, async (t) => {
  const tasks = JSON.parse(readFileSync(FILE, "utf8"));
  const refused = [];
  for (const { language, goal } of tasks) {
    let effects;
    try {
      effects = planTask(language).map(({ effect }) => effect);
    } catch (error) {
      t.equal(error.code, "unclearTask", language);
      refused.push(language);
      continue;
    }
    // A grasp that is followed by its placement, and an opening that lets something in, are means and not ends.
    const ends = effects.filter(
      ({ kind, subject }, i) =>
        !effects
          .slice(i + 1)
          .some(
            (later) => (kind === "held" && later.subject === subject) || (kind === "open" && later.target === subject),
          ),
    );
    t.equal(ends.length, goal.length, language);
    for (const wanted of goal) t.equal(ends.filter((end) => meets(language, end, wanted)).length, 1, wanted.join(" "));
  }
  t.ok(tasks.length - refused.length >= 38, `${tasks.length - refused.length} of ${tasks.length}; refused: ${refused}`);
});
