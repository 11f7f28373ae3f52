import { scriptedReply } from "#pawl/sim/scripted-model/server.js";
import { chatServer } from "../support/chat.js";
import { episode } from "../support/episode.js";

export const PICK = "pick up the red cube";
export const DOWN = [0, 1, 0, 0];
/** A short way from the start pose. */
export const NEARBY = [0.42, 0.02, 0.22, ...DOWN, 0];
/** For episodes in which nothing has to be found. */
export const BRIEF = { "agent.marks": false, "embedded.latency.chatSeconds": 0.05, "agent.settleSeconds": 0.05 };

export const scripted = ({ body }) => scriptedReply(body);

/** The JSON of a request's observation. */
export function stateOf({ body }) {
  const { content } = body.messages[1];
  return JSON.parse(typeof content === "string" ? content : content.at(-1).text);
}

/** Plays an episode whose agent is answered as `chatServer` is. `told` has the agent's news, `speeds` the tool's. */
export async function agentEpisode(t, answer, settings = {}, { prepare, ...options } = {}) {
  const { url, requests } = await chatServer(t, answer);
  const [told, speeds] = [[], []];
  const listen = (session) => {
    session.onNews((news) => {
      if (news.type.startsWith("agent")) told.push(news);
      if (news.type === "signals") speeds.push(news);
    });
    prepare?.(session);
  };
  const all = { "task.skill": "agent-goal", "models.agent.url": url, "planner.replans": 0, ...settings };
  const result = await episode(all, { ...options, prepare: listen });
  const of = (type) => told.filter((news) => news.type === type);
  return { ...result, requests, told, speeds, replies: of("agentReply"), moves: of("agentMove") };
}
