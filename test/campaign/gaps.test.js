// The campaign found a good grasp refuted by frames from a gap in the joint samples, which were given an invented pose.
import t from "tap";
import { Senses } from "#pawl/perception/senses.js";

function sensesAfter(...samples) {
  let body;
  const cell = { cameras: [], onFrame() {}, clock: { after() {} }, reflex: { body: () => body } };
  const senses = new Senses(cell, 1);
  for (const [observedAt, x] of samples) {
    body = { observedAt, tool: { position: [x, 0, 0], rotation: { w: 1, x: 0, y: 0, z: 0 } } };
    senses.body();
  }
  return (observedAt) => senses.shot({ observedAt })?.tool.position[0];
}

t.test("a frame has no pose if the arm moved unseen around it", async (t) => {
  t.same([0.125, 0.25, 1, 2].map(sensesAfter([0, 0], [0.25, 0.1], [2, 0.2])), [0.05, 0.1, undefined, 0.2]);
  t.equal(sensesAfter([0, 0.1], [2, 0.1])(1), 0.1, "an arm that stayed is known");
});
