// The head as a witness, with stand-in graphs that always read the same. What a trained one reads is in bench/head.js.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { loadConfig } from "#pawl/app/config/load.js";
import { checkHead } from "#pawl/app/doctor/head.js";
import { findHead, openHead } from "#pawl/app/open-head.js";
import { replayRecording } from "#pawl/app/replay.js";
import { Session } from "#pawl/app/session.js";
import { pawl } from "../support/cli.js";
import { episode } from "../support/episode.js";
import { itemsOf, recorded, scratch } from "../support/recorded.js";
import { asFlags, BOTH_WAYS, tinyEncoders, tinyHead } from "./rig.js";

const configOf = (settings) => loadConfig(undefined, Object.entries(settings));
const YES = { score: 5 };
const headsIn = (events) =>
  events.flatMap(({ claims = [], subgoal }) =>
    claims.flatMap((claim) => (claim.witness === "head" ? [{ ...claim, kind: subgoal?.effect.kind }] : [])),
  );

t.test("a head that is not for this Pawl, these encoders or these cameras is refused", async (t) => {
  const refused = async (more, settings, wanted) => {
    const folder = scratch(t);
    const config = configOf({ ...(await tinyHead(folder, YES, { held: BOTH_WAYS }, more)), ...settings });
    t.throws(() => findHead(config), wanted);
  };
  const others = await tinyEncoders(scratch(t), "b");
  const image = others["head.imageEncoder"];
  await refused({}, { "head.imageEncoder": image }, { code: "wrongEncoder", message: /aaaaaaaaaa.*bbbbbbbbbb/ });
  await refused({}, { "head.textEncoder": others["head.textEncoder"] }, { message: /head.textEncoder is/ });
  await refused({}, { "head.textEncoder": image }, { code: "wrongEncoder", message: /family siglip/ });
  await refused({ version: 2 }, {}, { code: "badModel", message: /version 2.*Upgrade Pawl/ });
  await refused({ parameters: 2_500_001 }, {}, { code: "badModel", message: /parameters/ });
  await refused({ leastSceneLikeness: [] }, {}, { message: /contradicts itself/ });
  const cameras = [
    { name: "top", mount: "scene" },
    { name: "wrist", mount: "wrist" },
  ];
  await refused({ cameras }, {}, { code: "cameraMissing", message: /scene camera "top"/ });
  await refused({}, { "head.model": scratch(t) }, { code: "modelMissing" });

  const settings = await tinyHead(scratch(t), YES, { held: BOTH_WAYS });
  const run = await pawl(["run", "--json", "--out", scratch(t), ...asFlags({ ...settings, ...others })]);
  t.match(run, { status: 2, json: { error: { code: "wrongEncoder" } } });
  t.match(await checkHead(configOf({ ...settings, "head.deadlineSeconds": 1.4 })), [
    { name: "head", found: /may confirm held/ },
  ]);
  const named = { name: "head", grant: "vetoes" };
  await t.rejects(Session.open(configOf(settings), { witnesses: [named] }), { code: "badWitness" });
  appendFileSync(join(settings["head.model"], "head.onnx"), "x");
  await t.rejects(openHead(configOf(settings), {}), { code: "badModel", message: /should have/ });
});

t.test("it confirms only what both its card and the cell file allow", async (t) => {
  const effects = { held: BOTH_WAYS, in: { refuteBelow: -1 }, on: {}, turned_on: BOTH_WAYS, turned_off: BOTH_WAYS };
  const settings = await tinyHead(scratch(t), YES, effects);
  const session = await Session.open(configOf({ ...settings, "head.confirms": ["held", "in", "turned_on"] }));
  t.teardown(() => session.close());
  const grants = (kind) =>
    session.witnesses
      .witnessesFor({ kind, subject: "lamp", target: "bin" })
      .able.flatMap(({ witness, grant }) => (witness === "head" ? [grant] : []));
  const kinds = ["held", "in", "on", "at", "turned_on", "turned_off"];
  t.same(kinds.map(grants), [["confirms"], ["vetoes"], [], [], ["confirms"], ["vetoes"]]);
});

t.test("a head that always says yes gets no wrong thing past the gate, and its run replays without it", async (t) => {
  const folder = scratch(t);
  const settings = {
    ...(await tinyHead(folder, YES, { held: BOTH_WAYS, in: BOTH_WAYS })),
    "embedded.disturb": "wrong-object",
  };
  let truth;
  const play = async (session, task) => {
    const result = await session.runTask(task);
    truth = session.simulator.scorer.score();
    return result;
  };
  const { file } = await recorded(folder, settings, { play });
  t.match(truth, { disturbed: true, falseAdvances: 0 });
  const verdicts = (await itemsOf(file)).filter(({ type }) => type === "verdict");
  t.ok(verdicts.some(({ ruling }) => ruling.basis === "disagreement"));
  t.match(headsIn(verdicts)[0], { grant: "confirms", stance: "supports", reason: /99.3%/ });
  t.match(await replayRecording(file), { identical: true });
});

t.test("in a scene that is strange to it, its yes earns nothing", async (t) => {
  const settings = await tinyHead(scratch(t), { ...YES, sceneLikeness: [1, 0.5] }, { turned_on: BOTH_WAYS });
  const strange = await episode({ ...settings, "task.maxSeconds": 4 }, { instruction: "turn on the lamp" });
  t.match(strange, { pointer: 0, advances: { length: 0 } });
});

t.test("alone it judges a switch, and one that it never saw is refused before the arm moves", async (t) => {
  const data = { looks: 0, episodes: 0, groups: 0, folds: 5, sources: {}, effects: ["turned_on(Lamp)"] };
  const settings = await tinyHead(scratch(t), YES, { turned_on: BOTH_WAYS }, { data, leastNameLikeness: 0.999 });
  await t.rejects(episode(settings, { instruction: "turn on the stove" }), { code: "noWitness" });
  t.match(await episode(settings, { instruction: "turn on the lamp" }), { outcome: "achieved" });
});

t.test("a late head cannot tell, and the others go on", async (t) => {
  const settings = await tinyHead(scratch(t), { score: -5 }, { held: BOTH_WAYS });
  const late = { ...settings, "embedded.latency.visionSeconds": 3, "head.deadlineSeconds": 0.3 };
  const { outcome, events } = await episode(late, { instruction: "pick up the red cube" });
  t.equal(outcome, "achieved");
  t.match(headsIn(events), [{ stance: "cannotTell", reason: /head.deadlineSeconds/ }]);
});
