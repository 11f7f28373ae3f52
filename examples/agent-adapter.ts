// Two new adapters: the model is also told the force on the hand, and may only point the fingers down.
import { type AgentAdditions, Pawl, serveScriptedModel } from "pawl";

const MAX_TILT_RADIANS = 0.3;

const agent: AgentAdditions = {
  observation: (own, cell) => ({
    async observe(signal) {
      const { pictures, state } = await own.observe(signal);
      return { pictures, state: { ...state, forceNewtons: cell.body().forceNewtons?.map(Math.round) } };
    },
  }),
  actions: (own) => ({
    decode(command) {
      const goal = own.decode(command);
      if (typeof goal === "string" || !("tool" in goal)) return goal;
      const { w, z } = goal.tool.rotation;
      const tilt = 2 * Math.asin(Math.min(1, Math.hypot(w, z)));
      console.log(`tilt ${tilt.toFixed(2)} rad`);
      // Text is a correction: it goes back to the model, and nothing moves.
      return tilt > MAX_TILT_RADIANS ? "the fingers must point down" : goal;
    },
  }),
};

// A script stands in for the model. Give your own server's URL and model here.
const { url, model, close } = await serveScriptedModel();
const pawl = await Pawl.open({ agent, set: { "task.skill": "agent-chunk", "models.agent": { url, model } } });
try {
  console.log((await pawl.run("pick up the red cube")).outcome);
} finally {
  await pawl.close();
  await close();
}
