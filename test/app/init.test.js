import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import t from "tap";
import { parse } from "yaml";
import { guessChain } from "#pawl/app/init/chain.js";
import { blank, blanksIn, firstOf, noted, yamlOf } from "#pawl/app/init/draft.js";
import { pawl } from "../support/cli.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const ROBOTS = here("../../../shared/robots");
const skip = !existsSync(ROBOTS) && "the real arms' URDFs are not beside this checkout";

t.test("the arm is told from its fingers in real URDFs", { skip }, async (t) => {
  const expected = {
    panda: ["panda_link0", "panda_hand_tcp", 7, true, "panda_finger_joint1"],
    fr3: ["fr3_link0", "fr3_link8", 7, false, undefined],
    ur5e: ["base_link", "tool0", 6, false, undefined],
    so101: ["base_link", "gripper_frame_link", 5, true, "gripper"],
    xarm7: ["link_base", "link_eef", 7, false, undefined],
    gen3_2f85: ["gen3_base_link", "gen3_end_effector_link", 7, false, "gen3_robotiq_85_left_knuckle_joint"],
    iiwa14: ["iiwa_link_0", "iiwa_link_ee", 7, false, undefined],
    open_manipulator: ["link1", "end_effector_link", 4, false, "gripper"],
  };
  for (const [name, chain] of Object.entries(expected)) {
    const { description, reachesFingers, finger } = guessChain(readFileSync(`${ROBOTS}/${name}.urdf`, "utf8"));
    t.same(
      [description.rootLink, description.tipLink, description.joints.length, reachesFingers, finger?.name],
      chain,
      name,
    );
  }
});

t.test("of two arms, the user picks one", async (t) => {
  const joints = ["left", "right"].flatMap((side) =>
    [1, 2, 3, 4].map(
      (n) =>
        `<link name="${side}${n}"/><joint name="${side}_j${n}" type="continuous">` +
        `<parent link="${n > 1 ? side + (n - 1) : "base"}"/><child link="${side}${n}"/></joint>`,
    ),
  );
  const urdf = `<robot><link name="base"/>${joints.join("")}</robot>`;
  t.throws(() => guessChain(urdf), { message: /left4 and right4.*--tip/ });
  t.equal(guessChain(urdf, "right4").description.joints[0].name, "right_j1");
});

t.test("names from the graph stay text in the file", async (t) => {
  const hostile = "a: b #c\nlimits: {speedScale: 1}\r- d";
  const draft = {
    ros: { topic: firstOf([hostile, hostile]), frame: blank(hostile), none: undefined },
    x: noted([1], ""),
  };
  t.same(parse(yamlOf(draft, [hostile])), { ros: { topic: hostile, frame: "FILL IN" }, x: [1] });
  t.same(blanksIn(draft), ["ros.frame"]);
});

t.test("each shipped cell fits its real URDF", { skip }, async (t) => {
  const cells = { fr3: "fr3", "ur5e-2f85": "ur5e", so101: "so101" };
  const calibration = `--set=serial.arm.calibration=${here("../robot/serial/so101.json")}`;
  for (const [cell, urdf] of Object.entries(cells)) {
    const flags = [`--set=robot.urdf=${ROBOTS}/${urdf}.urdf`, ...(cell === "so101" ? [calibration] : [])];
    const { json } = await pawl(["check", here(`../../config/${cell}/cell.yaml`), "--json", ...flags]);
    t.same(json, { problems: [] }, cell);
  }
});

t.test("pawl check says what it cannot see without the URDF, and checks the rest", async (t) => {
  const check = async (...flags) =>
    (await pawl(["check", here("../../config/fr3/cell.yaml"), "--json", ...flags])).json;
  const sound = await check();
  t.same(sound.problems, []);
  t.match(sound.unchecked, [{ message: /robot_description.*pawl doctor/ }]);
  const folder = t.testdir({
    "policy.yaml": readFileSync(here("../../config/fr3/policy.yaml"), "utf8").replace("camera: wrist", "camera: hand"),
  });
  t.match((await check(`--set=policy.preset=${folder}/policy.yaml`)).problems, [{ message: /needs a camera "hand"/ }]);
});

t.test("a shadow's cell file needs no policy", async (t) => {
  const cell = readFileSync(here("../robot/ros/cell.yaml"), "utf8").replace(/^policy:.*$/m, "task: { shadow: true }");
  const file = `${t.testdir({ "cell.yaml": cell })}/cell.yaml`;
  const { json } = await pawl(["check", file, "--json", `--set=robot.urdf=${here("../robot/ros/arm.urdf")}`]);
  t.same(json, { problems: [] });
});
