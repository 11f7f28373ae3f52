import t from "tap";
import { Desk, FLAWLESS } from "../operator/desk.js";
import { chatServer } from "../support/chat.js";
import { scripted } from "./rig.js";

t.test("a pause holds the agent while it thinks and while it moves, and an answer renews its budget", async (t) => {
  const { url, requests } = await chatServer(t, scripted);
  const desk = await Desk.open({
    "task.skill": "agent-chunk",
    "models.agent.url": url,
    "agent.maxRequests": 3,
    "embedded.latency.chatSeconds": 0.2,
  });
  const pauseAt = async (type, seconds) => {
    await desk.until(() => desk.news.some((news) => news.type === type));
    await desk.wait(seconds);
    await desk.give("pause");
    await desk.until(({ state }) => state === "paused");
    await desk.wait(0.1);
    const asked = requests.length;
    t.ok((await desk.drift(0.6)) < 0.002 && requests.length === asked, `still after ${type}`);
    await desk.give("resume");
  };
  await desk.task();
  await pauseAt("agentRequest", 0);
  await pauseAt("agentReply", 0.5);
  t.match(await desk.ended(), { task: { pointer: 1, cause: { code: "modelBudgetSpent" } } });
  await desk.answer("retry");
  t.match(await desk.ended(), { task: { outcome: "achieved" } });
  t.equal(desk.drops, 0);
  t.has(await desk.close(), FLAWLESS);
});
