import { fileURLToPath } from "node:url";
import t from "tap";
import { inspectConfig, loadConfig } from "#pawl/app/config/load.js";
import { NO_ROTATION } from "#pawl/core/geometry.js";
import { readDescription } from "#pawl/robot/description/description.js";
import { CameraRig } from "#pawl/robot/ros/camera-rig.js";
import { FakeNode } from "./fake-node.js";

const CELL = fileURLToPath(new URL("cell.yaml", import.meta.url));
const camera = (keys) => [["cameras.top", { mount: "scene", imageTopic: "/image", ...keys }]];
const edge = (parent, child, rotation = NO_ROTATION) => ({
  header: { frame_id: parent },
  child_frame_id: child,
  transform: { translation: { x: 0, y: 0, z: 1 }, rotation },
});

t.test("a frame that tf cannot place is named with its cause", async (t) => {
  const cases = [
    ["scene", [edge("/base", "/eye")], /^$/],
    ["scene", [edge("base", "eyes")], /cameras.top.tfFrame.*neither.*Did you mean "eyes"/],
    ["scene", [edge("base", "eye", { w: 0, x: 0, y: 0, z: 0 })], /neither/],
    ["scene", [edge("stand", "eye"), edge("eye", "stand")], /not joined to the arm/],
    ["scene", [edge("tool", "eye")], /Set mount: wrist/],
    ["wrist", [edge("base", "eye")], /Set mount: scene/],
    ["wrist", [edge("link5", "eye")], /rides on link5/],
  ];
  for (const [mount, transforms, expected] of cases) {
    const settings = loadConfig(CELL, camera({ mount, tfFrame: "eye" }));
    const node = new FakeNode();
    const rig = new CameraRig({ node, settings, description: readDescription(settings.robot.urdf, settings.robot) });
    t.match(rig.missing()[1], /neither/);
    node.deliver("/tf_static", { transforms });
    t.match(rig.missing()[1] ?? "", expected);
  }
});

t.test("keys that do not go together are refused", async (t) => {
  const region = { left: 0.1, top: 0.1, right: 0.5, bottom: 0.5 };
  const cases = [
    [camera({}), []],
    [camera({ rotation: NO_ROTATION }), ["cameras.top.positionMetres"]],
    [camera({ positionMetres: [0, 0, 1], rotation: NO_ROTATION, tfFrame: "eye" }), ["cameras.top.tfFrame"]],
    [camera({ betweenFingers: region }), ["cameras.top.betweenFingers"]],
    [camera({ mount: "wrist", betweenFingers: { ...region, right: 320 } }), ["cameras.top.betweenFingers"]],
    [camera({ rectifyForPolicy: true, infoTopic: "/info" }), ["cameras.top.rectifyForPolicy"]],
    [[["places.bin", { camera: "top", region }]], []],
    [[["places.bin", { region }]], ["places.bin.camera"]],
    [[["places.bin", { minMetres: [0, 0, 0] }]], ["places.bin.maxMetres"]],
  ];
  for (const [overrides, expected] of cases) {
    t.same(
      inspectConfig(CELL, overrides).problems.map(({ where }) => where),
      expected,
    );
  }
});
