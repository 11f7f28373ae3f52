import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import { getPriority } from "node:os";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { McapStreamReader } from "@mcap/core";
import t from "tap";
import { McapFile } from "#pawl/record/mcap/file.js";
import { Summary } from "#pawl/record/mcap/summary.js";
import { decompressHandlers } from "#pawl/record/mcap/zstd.js";

t.test("frames of noise are hurried past the packer, and come back whole", async (t) => {
  const handlers = await decompressHandlers();
  const file = join(t.testdir(), "chunks");
  const fd = openSync(file, "w");
  const mcap = new McapFile(fd, 0, new Summary());
  // Without repeats, so that only the usual level can pack it.
  const dim = (length) => randomBytes(length).map((byte) => byte & 15);
  const frames = [dim(900_000), randomBytes(900_000), dim(900_000), dim(100_000)];
  const shares = frames.map((data) => {
    const before = mcap.dataEnd;
    mcap.append([{ topic: "image", type: "sensor_msgs/Image", role: "evidence", logTime: 1n, sequence: 0, data }]);
    return (mcap.dataEnd - before) / data.length;
  });
  closeSync(fd);
  t.same(
    shares.map((share) => share < 0.6),
    [true, false, false, true],
  );

  const reader = new McapStreamReader({ noMagicPrefix: true, decompressHandlers: handlers });
  reader.append(readFileSync(file));
  const read = [];
  for (let record = reader.nextRecord(); record; record = reader.nextRecord())
    if (record.type === "Message") read.push(record.data);
  t.same(
    read.map((data, index) => Buffer.compare(data, frames[index])),
    [0, 0, 0, 0],
  );
});

t.test(
  "the writer gives way only on a robot in real time, and alone",
  { skip: process.platform !== "linux" },
  async (t) => {
    const own = getPriority();
    const code = `const { parentPort, workerData } = require("node:worker_threads");
    import(workerData.url).then(({ giveWay }) => parentPort.postMessage(workerData.configs.map((config) => {
      giveWay({ config });
      return require("node:os").getPriority();
    })));`;
    const configs = [
      { cell: { kind: "embedded" } },
      { cell: { kind: "ros" }, ros: { useSimTime: true } },
      { cell: { kind: "ros" } },
    ];
    const workerData = { url: new URL("../../dist/record/write/give-way.js", import.meta.url).href, configs };
    const [priorities] = await once(new Worker(code, { eval: true, workerData, execArgv: [] }), "message");
    t.same(priorities, [own, own, Math.min(own + 5, 19)]);
    t.equal(getPriority(), own);
  },
);
