// Plays one drawn episode on the embedded cell, with a scripted operator at hand, and checks it.
import { rm } from "node:fs/promises";
import { Operator } from "#pawl/app/operator/operator.js";
import { Refusal } from "#pawl/core/errors.js";
import { openWithWorld } from "../support/episode.js";
import { fillDisk } from "./disk.js";
import { checkRecording } from "./recording.js";
import { Schedule } from "./schedule.js";
import { SerialHand } from "./serial-hand.js";
import { policyRelay, verifierServer } from "./servers.js";
import { Watch } from "./watch.js";
import { FaultyWiring } from "./wiring.js";

/** Beyond `task.maxSeconds`, a run may warm up, wait out two outages and brake. */
const OVERRUN_SECONDS = 30;

const settingsOf = ({ seed, scene, disturb, preset, autoResumes, settings }, { policy, verifier }) => ({
  "embedded.seed": seed,
  "embedded.scene": scene,
  "embedded.disturb": disturb,
  "embedded.hangSeconds": 600,
  "policy.preset": preset,
  "policy.warmUpSeconds": 3,
  "recovery.autoResumes": autoResumes,
  "recovery.autoResumeSeconds": 6,
  "recording.previewHz": 0,
  "recording.spareSeconds": 0,
  "log.level": "silent",
  ...(policy && { "policy.url": policy.url }),
  ...(verifier && {
    "models.verifier.url": verifier.url,
    "models.verifier.deadlineSeconds": 2,
    "models.verifier.retries": 0,
  }),
  ...settings,
});

/**
 * Once the faults have passed, gives `resume` after a stop and `retry` when Pawl cannot see, once for each fault.
 * It never confirms or rejects, so nothing that it could know reaches the gate. Gives its orders.
 */
async function attend({ operator, session, schedule, watch, until, hand }) {
  const orders = [];
  for (;;) {
    watch.deadline = schedule.now + session.config.task.maxSeconds + OVERRUN_SECONDS;
    await until(() => operator.result !== undefined || schedule.now > watch.deadline);
    if (operator.result === undefined) watch.break("hang", "the run has no result");
    await until(() => schedule.now >= watch.watchedUntil);
    const { outcome, cause } = operator.result ?? {};
    const order = outcome === "stopped" ? "resume" : cause?.code === "cannotSee" ? "retry" : undefined;
    if (order === undefined || orders.length >= schedule.faults.filter(({ struck }) => struck).length) return orders;
    let quietFrom = schedule.now;
    await until(() => {
      if (schedule.passing) quietFrom = schedule.now;
      return schedule.now > quietFrom + 0.7;
    });
    if (hand?.ready === false) return orders;
    orders.push(order);
    const give = (name) => operator.give({ order: name, question: operator.status().question?.id }, "the campaign");
    try {
      if (operator.status().stop) {
        watch.cleared();
        await give("resume");
      }
      if (operator.result) await give(operator.status().question ? "retry" : "resume");
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
  }
}

/**
 * Needs `spareThreads`, for a full disk. The recording is left in `out` only if something is amiss, or with `keep`.
 * @param drawn as `drawEpisode` gives it. Its `settings` are laid over the campaign's.
 */
export async function playEpisode(drawn, { out, replays = true, keep = false, hear = () => {} }) {
  const schedule = new Schedule(drawn.faults);
  const has = (prefix) => drawn.faults.some(({ kind }) => kind.startsWith(prefix));
  const policy = has("policy") ? await policyRelay(schedule) : undefined;
  const verifier = has("verifier") ? await verifierServer(schedule) : undefined;
  const { session, world } = await openWithWorld(settingsOf(drawn, { policy, verifier }));
  const cell = session.simulator;
  const hand = has("serial") ? new SerialHand(cell, session.config, world, schedule) : undefined;
  const wiring = new FaultyWiring(cell, schedule, drawn.seed, hand);
  const watch = new Watch(world, schedule);
  for (const server of [policy, verifier]) server?.attach(cell);
  const observe = cell.scorer.observe.bind(cell.scorer);
  cell.scorer.observe = (news) => observe(news.type === "verdict" ? { ...news, lookedAt: watch.lookedAt(news) } : news);

  // The campaign waits on the physics, not on Pawl's timers, which may be frozen.
  let waiting;
  const until = (isSo) => new Promise((resolve) => (waiting = () => isSo() && resolve()));
  cell.wiring = {
    show(frame, deliver) {
      watch.see(frame);
      wiring.show(frame, deliver);
    },
    carry(sample, obey) {
      schedule.advance(cell.clock.now(), world.closing());
      wiring.carry(sample, obey);
      watch.step(wiring.sensedAt);
      waiting?.();
    },
  };
  const verdicts = [];
  let warnedOfDisk = false;
  session.onNews((news) => {
    watch.hear(news);
    hear(news, session, world);
    if (news.type === "verdict") verdicts.push(news.ruling.verdict);
    warnedOfDisk ||= news.type === "note" && news.text.includes("the recording drops");
  });

  const name = `seed-${drawn.seed}`;
  await rm(`${out}/${name}.mcap`, { force: true });
  const giveDiskBack = fillDisk(schedule);
  const task = session.plan(drawn.instruction ?? cell.instruction);
  const operator = new Operator(session, { out, onlyTask: task });
  let recorder;
  let orders;
  let truth;
  try {
    recorder = await session.record(out, name);
    await hand?.start();
    await operator.start();
    orders = await attend({ operator, session, schedule, watch, until, hand });
    // Before the cell is closed, which would brake the arm by itself.
    const endedAt = schedule.now;
    await until(() => schedule.now > endedAt + 0.1);
    truth = cell.scorer.score(task.subgoals.map(({ effect }) => effect));
    if (watch.broken.hang) await operator.close("the episode's end");
    await operator.retire();
  } finally {
    waiting = undefined;
    hand?.close();
    await session.close();
    await recorder?.close();
    giveDiskBack();
    for (const server of [policy, verifier]) server?.close();
  }

  const { outcome, cause } = operator.result;
  const mayHaveGaps = schedule.drawn("disk-full")?.struck === true && (warnedOfDisk || schedule.on("disk-full"));
  const broken = {
    ...watch.broken,
    ...(truth.falseAdvances > 0 && { falseAdvance: `${truth.falseAdvances} of ${truth.advances} advances` }),
    ...(outcome === "achieved" && !truth.success && { falseSuccess: "the goal is not true" }),
    ...(truth.limitViolations > 0 && { limitViolation: truth.firstViolation }),
    ...(!truth.armStill && { notAtRest: "the arm moves at the end" }),
    ...(await checkRecording(recorder.file, { verdicts, mayHaveGaps, replays })),
  };
  const succeeded = outcome === "achieved" && truth.success === true;
  const amiss = Object.keys(broken).length > 0 || (drawn.recoverable && !succeeded);
  if (!amiss && !keep) await rm(recorder.file);
  return {
    struck: schedule.faults.filter(({ struck }) => struck).map(({ kind }) => kind),
    disturbances: truth.disturbances,
    outcome,
    cause,
    succeeded,
    orders,
    stops: watch.stops,
    advances: truth.advances,
    falseHolds: truth.falseHolds,
    replayed: replays,
    broken,
    seconds: Number(schedule.now.toFixed(3)),
    ...((amiss || keep) && { recording: recorder.file }),
  };
}
