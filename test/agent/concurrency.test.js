import { setTimeout as sleep } from "node:timers/promises";
import t from "tap";
import { distance } from "#pawl/core/geometry.js";
import { chatServer } from "../support/chat.js";
import { pawl } from "../support/cli.js";
import { LONG } from "../support/long.js";
import { NEARBY, scripted, stateOf } from "./rig.js";

const CAP = 3;

/** Each episode is known by where its other cubes stand, and each first reply is a word that no other gets. */
async function crowd(t, count, answer, ...flags) {
  const episodes = [];
  const words = new Map();
  const mixed = [];
  let [busy, most] = [0, 0];
  let fill;
  const full = new Promise((resolve) => {
    fill = resolve;
  });
  const { url, requests } = await chatServer(t, async (request, index) => {
    most = Math.max(most, ++busy);
    if (busy === CAP) fill(sleep(1000));
    await full;
    await sleep(50);
    busy -= 1;
    const state = stateOf(request);
    const [, , quoted] = request.body.messages;
    if (quoted === undefined) {
      words.set(`word ${index}`, JSON.stringify(state));
      return `word ${index}`;
    }
    if (words.get(quoted.content) !== JSON.stringify(state)) mixed.push(index);
    const reply = answer(request, index);
    const last = JSON.stringify(state.previous?.commands);
    const episode = state.previous ? episodes.find(({ sent }) => sent === last) : episodes[episodes.push({}) - 1];
    const others = state.objects?.filter(({ name }) => name !== "red cube") ?? [];
    const isOwn = ({ name, centre }) =>
      distance(centre, episode.seen?.find((seen) => seen.name === name)?.centre ?? centre) < 0.02;
    if (episode && others.every(isOwn))
      Object.assign(episode, { sent: JSON.stringify(reply.commands), seen: episode.seen ?? others });
    else mixed.push(index);
    return reply;
  });
  const settings = [
    `models.agent.url=${url}`,
    `agent.maxConcurrentRequests=${CAP}`,
    "embedded.latency.chatSeconds=0.05",
    "embedded.hangSeconds=60",
  ];
  const bench = [
    "bench",
    "--skill=agent-chunk",
    `--episodes=${count}`,
    `--jobs=${count}`,
    "--first-seed=3000",
    "--json",
  ];
  const { json } = await pawl([...bench, ...settings.map((setting) => `--set=${setting}`), ...flags]);
  t.same({ most, mixed, episodes: episodes.length }, { most: CAP, mixed: [], episodes: count });
  t.comment(`${requests.length} requests`);
  return json.rows[0];
}

t.test("more episodes at once than the cap keep to it, each in its own conversation", async (t) => {
  const nudge = (_, index) => ({ commands: [{ values: NEARBY.with(1, index / 10_000) }] });
  t.has(await crowd(t, CAP + 1, nudge, "--set=agent.maxRequests=4", "--set=agent.settleSeconds=0.02"), {
    episodes: CAP + 1,
    errors: 0,
    limitViolations: 0,
  });
});

t.test("so do eight, all the way to their end", LONG, async (t) => {
  t.has(await crowd(t, 8, scripted), { successes: 8, errors: 0, limitViolations: 0, falseSuccesses: 0 });
});
