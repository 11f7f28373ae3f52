// Loaded into a measured `pawl`, to tell what /proc cannot, or not once it has ended. It forces no collection.
import { writeSync } from "node:fs";
import { isMainThread } from "node:worker_threads";
import { spentBy } from "./spent.js";

if (isMainThread && process.channel) {
  process.on("message", () => process.send(process.memoryUsage()));
  process.channel.unref();
  process.on("exit", () => writeSync(2, `\nspent ${JSON.stringify(spentBy(process.pid))}\n`));
}
