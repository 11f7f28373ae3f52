// From a look's frames to its verdict: Pawl's own witnesses and gate, and a VLM that is shown the same look.
import { loadConfig } from "#pawl/app/config/load.js";
import { openChat } from "#pawl/app/open-chat.js";
import { Session } from "#pawl/app/session.js";
import { formatEffect } from "#pawl/core/effects.js";
import { Panel } from "#pawl/evidence/panel.js";
import { requestFor } from "#pawl/evidence/verifier/prompt.js";
import { Showing } from "#pawl/evidence/verifier/showing.js";
import { verifierPair } from "#pawl/evidence/verifier/window.js";
import { WorkerPixels } from "#pawl/perception/pixels/index.js";
import { Rig } from "../../test/robot/rig.js";
import { against, median } from "./figures.js";

const SEED = 3000;
const TARGET = 0.02;
const REPEATS = 5;

/** Plays an embedded episode with a miss in it, and keeps the looks that decided something. */
async function decisiveLooks() {
  const session = await Session.open(
    loadConfig(undefined, [
      ["embedded.disturb", "miss"],
      ["embedded.seed", SEED],
    ]),
  );
  const looks = [];
  try {
    let glance;
    session.witnesses.onLook((event) => (glance = event.glance ?? glance));
    await session.start();
    await session.runTask(session.plan(session.simulator.instruction), ({ type, subgoal, ruling }) => {
      if (type === "verdict" && ruling.verdict !== "unknown") looks.push({ glance, subgoal, verdict: ruling.verdict });
    });
  } finally {
    await session.close();
  }
  return { looks, things: session.things, config: session.config };
}

async function timed(work) {
  const began = performance.now();
  const result = await work();
  return { result, ms: performance.now() - began };
}

/** Outside the episode, whose clock would add the simulator's own work. */
async function timePawl(panel, { glance, subgoal, verdict }) {
  const rig = new Rig();
  const epoch = await rig.ask(rig.reflex.plan([subgoal.effect]));
  rig.step();
  const { result, ms } = await timed(async () => {
    const { testimony } = await panel.hear(glance, panel.strips(glance), {
      feel: () => glance.body,
      inTime: (work) => work,
    });
    const claims = testimony.claims.map((claim) => ({ ...claim, observedAt: rig.now }));
    return rig.ask(rig.reflex.judge(0, epoch, claims));
  });
  if (result.verdict !== verdict)
    throw new Error(`A look that was ${verdict} in its episode is now ${result.verdict}.`);
  return ms;
}

/** The first and the last frames of each camera's strip, in the verifier's own request. */
async function askVlm(chat, panel, { glance, subgoal }, { pixels, config }) {
  const strips = panel.strips(glance).filter((strip) => typeof strip !== "string");
  const cameras = verifierPair(strips.map(({ camera }) => camera));
  const framesAt = (end) => cameras.map((camera) => strips.find((strip) => strip.camera === camera)[end].frame);
  const parts = { pixels, cameras, sizePixels: config.verifier.sizePixels, health: config.evidence };
  const { pictures } = await Showing.of([framesAt("before"), framesAt("after")], parts);
  const { value, noAnswer, why } = await chat.ask(requestFor(subgoal, pictures, { mayCrop: false }));
  if (noAnswer !== undefined && noAnswer !== "invalid") throw new Error(`The VLM gave no answer: ${why}`);
  return value?.answer ?? "nothing usable";
}

export async function triggerToVerdict({ llmUrl, llmModel }) {
  if (llmUrl === undefined) return { skipped: "it needs a local VLM: give --llm-url and --llm-model" };
  const stated = {
    "models.url": llmUrl,
    "models.model": llmModel,
    "models.verifier.deadlineSeconds": 300,
    "models.verifier.maxTokens": 100,
  };
  const chat = openChat("verifier", loadConfig(undefined, Object.entries(stated)));
  const { looks, things, config } = await decisiveLooks();
  const pixels = new WorkerPixels({ job: (_, work) => work });
  const panel = new Panel(things.panelParts(pixels));
  const detail = [];
  try {
    // In a daemon the worker has long started.
    await timePawl(panel, looks[0]);
    for (const look of looks) {
      const ours = [];
      while (ours.length < REPEATS) ours.push(await timePawl(panel, look));
      const { result, ms } = await timed(() => askVlm(chat, panel, look, { pixels, config }));
      const Look = formatEffect(look.subgoal.effect);
      detail.push({
        Look,
        verdict: look.verdict,
        "Pawl ms": median(ours),
        "the VLM says": result,
        "VLM ms": ms,
        ratio: median(ours) / ms,
      });
    }
  } finally {
    await pixels.close();
  }
  const [worst] = detail.toSorted((a, b) => b.ratio - a.ratio);
  const line = against(llmModel ?? "VLM", TARGET, "slowest look", "ms", worst["Pawl ms"], worst["VLM ms"]);
  return { lines: [line], details: [detail] };
}
