// What any topic that the cell file names must pass.
import { suggest } from "../../core/suggest.js";
import type { Endpoint, Graph, Reliability } from "../../robot/ros/node.js";
import { type Arrival, paceOf, publishedTopics } from "../survey/listen.js";
import { type Check, failed, passed } from "./check.js";

const MAX_SUGGESTIONS = 8;

/** A topic that Pawl reads. */
export interface Input {
  /** What its checks are named after. */
  readonly part: string;
  /** The config key that names it. */
  readonly key: string;
  readonly topic: string;
  /** Any one will do. */
  readonly types: readonly string[];
}

export const nodesOf = (endpoints: readonly Endpoint[]): string => endpoints.map(({ node }) => node).join(", ");

export function checkTopic(graph: Graph, { part, key, topic, types }: Input): Check {
  const name = `${part}.topic`;
  const publishers = graph.publishers(topic);
  if (publishers.some(({ type }) => types.includes(type)))
    return passed(name, `${topic} comes from ${nodesOf(publishers)}.`);
  const others = suggest(topic, publishedTopics(graph, types).slice(0, MAX_SUGGESTIONS));
  const [wrong] = publishers;
  if (wrong) return failed(name, `${topic} is a ${wrong.type}, not a ${types[0]}.`, `Correct ${key}. ${others}`);
  return failed(name, `Nothing publishes ${topic}.`, `Start its driver, or correct ${key}. ${others}`);
}

export function checkQuality(graph: Graph, { part, topic }: Input, key: string, asked: Reliability): Check {
  const unmatched = asked === "reliable" ? graph.publishers(topic).filter(({ reliable }) => !reliable) : [];
  if (unmatched.length === 0) return passed(`${part}.qos`, `${asked} matches its publishers.`);
  const found = `${nodesOf(unmatched)} publishes ${topic} best effort, which a reliable reader never hears.`;
  return failed(`${part}.qos`, found, `Set ${key}: bestEffort.`);
}

export interface Need {
  readonly hertz: number;
  /** The age at which Pawl calls it stale, and the key for that. */
  readonly ageSeconds: number;
  readonly ageKey: string;
  /** What to do about too low a rate. */
  readonly step: string;
}

export function checkRate({ part, topic }: Input, arrivals: readonly Arrival[], need: Need): Check {
  const name = `${part}.rate`;
  if (arrivals.length === 0)
    return failed(name, `${topic} has a publisher, but sent nothing.`, "Restart its driver, and read that one's log.");
  const { hertz, longestGapSeconds } = paceOf(arrivals);
  if (arrivals.length > 2 && hertz === 0)
    return failed(name, `Every message on ${topic} has the same stamp.`, "Have its driver stamp each one anew.");
  const found = `${topic} comes at ${Number(hertz.toPrecision(3))} Hz`;
  if (hertz < 0.95 * need.hertz) return failed(name, `${found}, and Pawl needs ${need.hertz}.`, need.step);
  if (longestGapSeconds <= need.ageSeconds) return passed(name, `${found}.`);
  const gap = `${found}, with a gap of ${longestGapSeconds.toFixed(2)} s that would stop a run.`;
  return failed(name, gap, `Use a wired link and a less busy computer, or raise ${need.ageKey}.`);
}

/** A lag under this is taken for the time that a message spends on its way. */
const CLOCK_SECONDS = 0.25;

export function checkStamps({ part, topic }: Input, lead: number | undefined, ageSeconds: number): Check {
  const name = `${part}.clock`;
  if (lead === undefined) return passed(name, "Without stamps, Pawl uses the time of arrival.");
  const found = `${topic} is stamped ${Math.abs(lead).toFixed(2)} s ${lead > 0 ? "ahead of" : "behind"} the joints.`;
  if (lead <= CLOCK_SECONDS && -lead <= ageSeconds) return passed(name, found);
  return failed(name, found, "Give both drivers one clock: the same use_sim_time, and chrony between computers.");
}
