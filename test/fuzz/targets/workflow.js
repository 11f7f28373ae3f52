// A workflow's file, through all that `pawl check` does with it.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { checkWorkflow } from "#pawl/app/check-workflow.js";
import { Refusal } from "#pawl/core/errors.js";
import { nodesOf } from "#pawl/task/workflow/graph.js";
import { MAX_WORKFLOW_BYTES } from "#pawl/task/workflow/text.js";
import { around, chain, ref, script, subgraph, tool } from "../../support/graphs.js";
import { answerOf, assertClear } from "../answers.js";
import { damagedText, damagedTree } from "../mutators.js";

const shipped = (name) => new URL(`../../../config/workflows/${name}/workflow.json`, import.meta.url);
const look = tool("robot.get_observation", {}, { timeout_seconds: 5, max_visits: 3 });
const move = tool("robot.move_to_joints", { joint_config: ref("look.arms.0.joint_state") });
const SMALL = [chain({ look, move }), around(subgraph({ look, move }))].map((graph) => ({
  ...graph,
  nodes: { ...graph.nodes, halt: { type: "end", status: "failure", recovery: [{ tool: "gate.put_back" }] } },
}));
const SAMPLES = [
  ...["clear-all", "grasp-then-place"].map((name) => JSON.parse(readFileSync(shipped(name), "utf8"))),
  ...SMALL,
  ...SMALL,
];
const EXTRAS = ["START", "END", ref("in"), ref(""), "{{policy_id}}", script("absent.js"), { ...look, streaming: true }];
const SYNTAX = [
  ..."{}[],:\"'#&*!|>?%@-",
  "//",
  "/*",
  "*/",
  "\\u",
  "\n---\n",
  "&a ",
  "*a",
  "!!set ",
  "<<",
  "null",
  "1e999",
];

const folder = mkdtempSync(join(tmpdir(), "pawl-fuzz-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export function draw(dice) {
  const sample = dice.pick(SAMPLES);
  if (!dice.oneIn(4)) return JSON.stringify(damagedTree(dice, sample, EXTRAS));
  return damagedText(dice, JSON.stringify(sample, undefined, dice.below(2)), SYNTAX, MAX_WORKFLOW_BYTES);
}

export async function check(text) {
  writeFileSync(join(folder, "workflow.json"), text);
  const inspection = await answerOf(Refusal, () => checkWorkflow(folder));
  if (inspection === undefined) return false;
  const { workflow, problems, notes } = inspection;
  for (const { message } of [...problems, ...notes]) assertClear(message);
  assert.equal(workflow === undefined, problems.length > 0, "a workflow is given, or else its problems");
  if (workflow === undefined) return false;
  for (const { nodes, edges, conditions } of [workflow.top, ...workflow.subgraphs.values()]) {
    const ends = [...edges.values(), ...[...conditions.values()].map(({ mapping }) => [...mapping.values()])].flat();
    for (const end of ends) assert.ok(end === "END" || nodes.has(end), "each edge leads to a node");
  }
  for (const { type, detail, timeoutSeconds = 1, maxVisits = 1 } of nodesOf(workflow)) {
    assert.ok(type !== "subgraph" || workflow.subgraphs.has(detail), "each subgraph that is called is there");
    assert.ok(timeoutSeconds > 0 && timeoutSeconds <= 86_400 && maxVisits >= 1 && maxVisits <= 100_000);
  }
  return true;
}
