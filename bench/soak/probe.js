// Loaded into a measured `pawl`, to tell what /proc cannot, or not once it has ended. It forces no collection.
import { readFileSync, writeSync } from "node:fs";
import { isMainThread } from "node:worker_threads";

if (isMainThread && process.channel) {
  process.on("message", () => process.send(process.memoryUsage()));
  process.channel.unref();
  process.on("exit", () => {
    const { user, system } = process.cpuUsage();
    const [, peak] = /^VmHWM:\s+(\d+)/m.exec(readFileSync("/proc/self/status", "utf8"));
    writeSync(
      2,
      `\nspent ${JSON.stringify({ cpuSeconds: (user + system) / 1e6, peakMegabytes: (peak * 1024) / 1e6 })}\n`,
    );
  });
}
