// A new embodiment: poses are of the flange, quaternions start with w, and 1 opens the gripper.
import { type AgentAdditions, embodimentOf, Pawl, serveScriptedModel } from "pawl";

const agent: AgentAdditions = {
  embodiment(own, cell) {
    const flange = embodimentOf(cell, {
      ...own.layout,
      frame: { position: [0, 0, -0.1], rotation: { w: 1, x: 0, y: 0, z: 0 } },
      frameName: "the flange",
      quaternion: "wxyz",
      gripper: { open: 1, closed: -1 },
    });
    return { ...flange, prompt: () => `${flange.prompt()}\nThe fingers are soft, so take small things deeply.` };
  },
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
