// Runs a task on the embedded cell, and prints each verdict.
import { Pawl } from "pawl";

const pawl = await Pawl.open({ set: { "embedded.disturb": "miss" } });
try {
  const result = await pawl.run("put the red cube in the bin", {
    onProgress(progress) {
      if (progress.type === "verdict") console.log(`${progress.subgoal.text}: ${progress.ruling.verdict}`);
    },
  });
  console.log(`${result.outcome}, recorded in ${result.recording}`);
} finally {
  await pawl.close();
}
