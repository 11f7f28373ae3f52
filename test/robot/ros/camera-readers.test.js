import t from "tap";
import { rosType } from "#pawl/record/ros-types.js";
import { cameraReader } from "#pawl/robot/ros/camera-readers.js";

const header = { stamp: { sec: 7, nanosec: 9 }, frame_id: "eye" };
const bytesOf = (name, message) =>
  Buffer.from(rosType(`sensor_msgs/${name}`).writer.writeMessage(message).slice().buffer);
const read = (name, bytes) => cameraReader(`sensor_msgs/msg/${name}`)(bytes);
const image = {
  header,
  height: 1,
  width: 2,
  encoding: "rgb8",
  is_bigendian: 0,
  step: 6,
  data: Uint8Array.of(1, 2, 3, 4, 5, 6),
};

t.test("a camera's messages are read as rclnodejs gives them, with the pixels left in place", async (t) => {
  const bytes = bytesOf("Image", image);
  t.same(read("Image", bytes), image);
  t.equal(read("Image", bytes).data.buffer, bytes.buffer);
  const file = { header, format: "jpeg", data: Uint8Array.of(255, 216) };
  t.same(read("CompressedImage", bytesOf("CompressedImage", file)), file);
  const roi = { x_offset: 1, y_offset: 2, height: 3, width: 4 };
  const info = { header, width: 640, distortion_model: "plumb_bob", d: Float64Array.of(0.1, 0.2), roi };
  t.has(read("CameraInfo", bytesOf("CameraInfo", info)), info);
  t.equal(cameraReader("std_msgs/msg/String"), undefined);
});

t.test("one that is cut short anywhere is dropped", async (t) => {
  const bytes = bytesOf("Image", image);
  const cuts = Array.from(bytes, (_, length) => read("Image", Uint8Array.from(bytes.subarray(0, length))));
  t.same(cuts.filter(Boolean), []);
});
