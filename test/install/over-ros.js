// An installed Pawl does a disturbed task over ROS 2, on its own `pawl sim`.
import assert from "node:assert/strict";
import { pawl, whileServing } from "./installed.js";

const sim = ["sim", "--disturb=slip", "--seed=3000", "--policy-port=0", "--write-cell=cell/cell.yaml", "--judge=ros"];
const { truth } = await whileServing(sim, /^serving /m, () => {
  assert.equal(pawl("run", "--config=cell/cell.yaml", "--out=ros", "put the red cube in the bin").outcome, "achieved");
});
assert.deepEqual([truth.disturbed, truth.success, truth.falseAdvances, truth.limitViolations], [true, true, 0, 0]);
