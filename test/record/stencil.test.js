import t from "tap";
import { roomy, rosType } from "#pawl/record/ros-types.js";
import { Stencil } from "#pawl/record/write/stencil.js";

t.test("a stencil gives the bytes of the library's writer, even for a stamp that does not fit", async (t) => {
  const type = "geometry_msgs/WrenchStamped";
  const messageOf = ([x, y, z], stamp = { sec: 0, nanosec: 0 }) => ({
    header: { stamp, frame_id: roomy("tool") },
    wrench: { force: { x, y, z } },
  });
  const stencil = new Stencil(type, 3, messageOf);
  for (const sec of [1_800_000_000, 3_600_000_000]) {
    const stamp = { sec, nanosec: 5 };
    const written = rosType(type).writer.writeMessage(messageOf([1, -2, 0.5], stamp));
    t.same([...stencil.fill(stamp, [1, -2], [0.5])], [...written]);
  }
});
