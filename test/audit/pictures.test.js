import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import t from "tap";
import { CAMERAS } from "#pawl/sim/cameras.js";
import { audit, messagesOf, story, writeBag, writeCell } from "./bags.js";

t.test("a bag of one Bayer camera, with compressed depth and a pose from tf, is judged", async (t) => {
  const folder = t.testdir();
  const frames = new Map();
  const hear = (_event, { cell }) => {
    if (frames.size === 0) cell.onFrame((frame) => frame.camera === "scene" && frames.set(frame.observedAt, frame));
    frames.set("listening", undefined);
  };
  const { messages } = await messagesOf({ "embedded.depth": true, "embedded.seed": 3000 }, { hear });
  const [{ pose }] = CAMERAS;
  const [x, y, z] = pose.position;
  const transform = { translation: { x, y, z }, rotation: pose.rotation };
  const transforms = [{ header: { frame_id: "base" }, child_frame_id: "optical", transform }];
  const bag = [{ topic: "/tf_static", type: "tf2_msgs/TFMessage", at: 0, value: { transforms } }];
  for (const message of messages.filter(({ topic }) => !topic.startsWith("/wrist"))) {
    const frame = message.topic === "/scene/image" && frames.get(message.at);
    if (!frame) {
      if (message.topic !== "/scene/image") bag.push(message);
      continue;
    }
    const { width, height, data, depth } = frame;
    const mosaic = new Uint8Array(width * height).map(
      (_, at) => data[3 * at + (at % 2) + (Math.floor(at / width) % 2)],
    );
    const millimetres = depth.data.map((value) => Math.round(1000 * value * depth.metresPerUnit));
    const png = await sharp(millimetres, { raw: { width, height, channels: 1 } })
      .toColourspace("grey16")
      .png({ compressionLevel: 0 })
      .toBuffer();
    bag.push(
      { ...message, value: { width, height, encoding: "bayer_rggb8", step: width, data: mosaic } },
      {
        ...message,
        topic: "/scene/depth/compressedDepth",
        type: "sensor_msgs/CompressedImage",
        value: { format: "16UC1; compressedDepth png", data: Buffer.concat([Buffer.alloc(12), png]) },
      },
    );
  }
  const cell = writeCell(folder);
  const topics = { imageTopic: "/scene/image", infoTopic: "/scene/info", depthTopic: "/scene/depth" };
  const cameras = { scene: { mount: "scene", tfFrame: "optical", ...topics } };
  writeFileSync(cell, JSON.stringify({ ...JSON.parse(readFileSync(cell, "utf8")), cameras }));
  const result = await audit(await writeBag(join(folder, "bag.mcap"), bag), cell);
  t.same(story(result), ["held achieved", "in achieved"]);
  t.match(JSON.stringify(result.verdicts), /by depth/);
});
