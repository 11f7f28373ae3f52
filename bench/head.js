// Scores a head, and what could stand in its place, on a set of looks that it was not trained on.
// node bench/head.js HEAD SET [--siglip] [--llm-url URL] [--llm-model NAME] [--vlm-looks N] [--set key=value]…
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { loadConfig, parseOverride } from "#pawl/app/config/load.js";
import { openChat } from "#pawl/app/open-chat.js";
import { findHead } from "#pawl/app/open-head.js";
import { openVision } from "#pawl/app/open-vision.js";
import { cropped } from "#pawl/core/crop.js";
import { Random } from "#pawl/core/random.js";
import { stanceOf, strangeness } from "#pawl/evidence/head/stance.js";
import { partsOf, stillOf } from "#pawl/evidence/head/stills.js";
import { measure } from "#pawl/learn/head/calibrate.js";
import { examplesOf } from "#pawl/learn/head/examples.js";
import { requestOf } from "#pawl/learn/looks/chat.js";
import { LookSet } from "#pawl/learn/looks/set.js";
import { decodePicture } from "#pawl/learn/picture.js";
import { readCard } from "#pawl/models/head/card.js";
import { ModelHost } from "#pawl/models/vision/host.js";
import { WorkerPixels } from "#pawl/perception/pixels/index.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    siglip: { type: "boolean" },
    "llm-url": { type: "string" },
    "llm-model": { type: "string" },
    "vlm-looks": { type: "string", default: "40" },
    set: { type: "string", multiple: true, default: [] },
  },
});
const stated = {
  "head.model": positionals[0],
  "models.url": values["llm-url"],
  "models.model": values["llm-model"],
  "vision.textMatcher.model": values.siglip && "siglip-base-patch16-224",
  "vision.niceness": 0,
};
const config = loadConfig(undefined, [
  ...Object.entries(stated).filter(([, value]) => value !== undefined),
  ...values.set.map(parseOverride),
]);
const { card, hosting } = findHead(config, readCard(config.head.model).cameras);
const set = new LookSet(positionals[1]);
const examples = examplesOf([set], card.cameras).filter(({ label }) => label);
const host = new ModelHost("head", hosting);
const pixels = new WorkerPixels({ job: (_, work) => work });
await host.start();

const random = new Random(0, "head bench");
const shuffled = (all) =>
  all
    .map((each) => [random.next(), each])
    .sort(([a], [b]) => a - b)
    .map(([, each]) => each);
const picture = (file) => decodePicture(readFileSync(file));
const viewsOf = ({ views }) =>
  Promise.all(
    views.map(async (view) => ({ ...view, before: await picture(view.before), after: await picture(view.after) })),
  );
const sure = (yes) => ({ stance: yes ? "supports" : "refutes", sign: yes });

async function timed(work) {
  const start = performance.now();
  return { value: await work(), seconds: (performance.now() - start) / 1000 };
}

const stillsOf = (views) => Promise.all(partsOf(views).map((part) => stillOf(part, pixels)));

async function askHead(views, effect) {
  const reading = await host.call(await stillsOf(views), [effect], "read");
  return { ...stanceOf(reading, effect.kind, card), sign: reading.score > 0, strange: strangeness(reading, card) };
}

const rows = new Map();
const add = (method, { label }, said) => rows.set(method, [...(rows.get(method) ?? []), { ...label, ...said }]);

/** In turn on the same looks, and first, while the head has seen none of their pictures. */
async function raceVlm(chat) {
  const distinct = new Map(
    shuffled(examples.filter(({ look }) => look.window.length > 0)).map((each) => [each.views[0].after, each]),
  );
  const half = (isSo) =>
    [...distinct.values()].filter(({ label }) => label.isSo === isSo).slice(0, values["vlm-looks"] / 2);
  const times = { vlm: [], ahead: [], head: [] };
  for (const example of shuffled([...half(true), ...half(false)])) {
    const views = await viewsOf(example);
    const befores = views.map((view) => ({ ...view, after: view.before }));
    const ahead = await timed(async () => host.call(await stillsOf(befores), [example.effect], "prepare"));
    const head = await timed(() => askHead(views, example.effect));
    const vlm = await timed(() => chat.ask(requestOf(set.folder, example.look, false)));
    const answer = vlm.value.value?.answer;
    console.error(`${example.look.id} is ${example.label.isSo}: ${answer ?? vlm.value.why}`);
    add(
      "the VLM",
      example,
      answer && answer !== "unsure" ? sure(answer === "complete") : { stance: "cannotTell", sign: false },
    );
    add("the head, on the VLM's looks", example, head.value);
    for (const [name, { seconds }] of Object.entries({ vlm, ahead, head })) times[name].push(seconds);
  }
  const median = (all) => all.toSorted((a, b) => a - b)[all.length >> 1];
  const [vlm, ahead, head] = Object.values(times).map(median);
  const worst = Math.max(...times.head.map((seconds, i) => seconds / times.vlm[i]));
  return `A look's median: VLM ${vlm.toFixed(2)} s, head ${head.toFixed(2)} s (${ahead.toFixed(2)} s more ahead of time). Ratio ${(head / vlm).toFixed(3)}; worst pair ${worst.toFixed(3)}.`;
}

/** Which of two captions fits better, summed over the views. */
async function askSiglip(matcher, views, { kind, subject, target }) {
  const texts =
    kind === "held"
      ? [`a robot gripper holding a ${subject}`, `an empty robot gripper and a ${subject} on a table`]
      : [`a ${subject} ${kind} a ${target}`, `a ${subject} on a table, away from a ${target}`];
  let margin = 0;
  for (const { after, box } of views) {
    const [yes, no] = await matcher.match(box ? cropped(after, box) : after, texts);
    margin += Math.log(yes / no);
  }
  return sure(margin > 0);
}

const chat = openChat("verifier", config);
const timing = chat && (await raceVlm(chat));
const vision = await openVision(config, { now: () => 0, job: (_, work) => work });
const otherEffects = shuffled(examples.map(({ effect }) => effect));
for (const [index, example] of examples.entries()) {
  const { look, effect } = example;
  const views = await viewsOf(example);
  const said = await askHead(views, effect);
  add("the head", example, said);
  add(`  ${effect.kind}`, example, said);
  add("the head, text shuffled", example, await askHead(views, otherEffects[index]));
  if (vision.textMatcher) add("SigLIP zero-shot", example, await askSiglip(vision.textMatcher, views, effect));
  // The witnesses were asked only about the real subgoal.
  if (look.verdict === undefined) continue;
  add("the head, on real subgoals", example, said);
  add(
    "the geometry witnesses",
    example,
    look.verdict === "unknown" ? { stance: "cannotTell", sign: false } : sure(look.verdict === "achieved"),
  );
}
await Promise.all([host.close(), vision.close(), pixels.close()]);

function summary(said) {
  const m = measure(said);
  return {
    looks: said.length,
    "balanced accuracy": m.balancedAccuracy,
    confirmed: `${m.confirmed}/${m.true}`,
    "false confirms": `${m.falseConfirms}/${m.false}`,
    "false refutes": m.falseRefutes,
    abstentions: m.abstentions,
    "as strange": said.filter(({ strange }) => strange).length,
  };
}
console.log(`Trained on ${card.data.looks} looks from ${card.data.episodes} episodes; ${card.parameters} parameters.`);
console.table(Object.fromEntries([...rows].map(([method, said]) => [method, summary(said)])));
if (timing) console.log(timing);
