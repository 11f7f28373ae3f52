import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { pawl } from "../support/cli.js";
import { LONG } from "../support/long.js";
import { messagesOf, story, TASK, writeBag, writeCell } from "./bags.js";

const home = t.testdir();
const cell = writeCell(home);
const path = (name) => join(home, "day", name);
const replay = (...words) => pawl(["replay", ...words, "--config", cell], home);
const listing = (...files) => JSON.stringify({ rosbag2_bagfile_information: { relative_file_paths: files } });

const { messages } = await messagesOf({ "embedded.disturb": "miss", "embedded.seed": 2 });
const half = messages.length >> 1;
for (const name of ["split", "crashed"]) {
  await writeBag(path(`${name}/${name}_0.mcap`), messages.slice(0, half));
  await writeBag(path(`${name}/${name}_1.mcap`), messages.slice(half));
}
writeFileSync(path("split/metadata.yaml"), listing("split_0.mcap", "split_1.mcap"));
writeFileSync(path("crashed/crashed_1.mcap"), readFileSync(path("crashed/crashed_1.mcap")).subarray(0, 100));
await writeBag(path("green.mcap"), messages.slice(0, half));
writeFileSync(path("green.txt"), "\ufeffpick up the green cube\r\n");
await writeBag(
  path("no-wrist.mcap"),
  messages.slice(0, 200).filter(({ topic }) => topic !== "/wrist/image"),
);
symlinkSync(path(""), path("round"));
writeFileSync(path("junk\u001b[2J.mcap"), "junk");
for (const [name, file] of Object.entries({ old: "old_0.db3", packed: "packed_0.mcap.zstd" })) {
  mkdirSync(path(name));
  writeFileSync(path(`${name}/metadata.yaml`), listing(file));
}

t.test("one bag, split over files, with a missed grasp", async (t) => {
  const { status, json } = await replay(path("split"), TASK, "--json");
  t.equal(status, 0);
  t.same(story(json), ["held failed", "held achieved", "in achieved"]);
  t.match(json, { outcome: "achieved", pointer: 2, subgoals: [{ effect: "held(red cube)" }] });
  t.notOk("identical" in json);
  const text = await replay(path("green.mcap"));
  t.equal(text.status, 1);
  t.match(text.stdout, /speedScale of 1.*held\(green cube\): failed.*1\. pick up the green cube: not achieved/s);
});

t.test("a folder has a row for each bag, good or bad", LONG, async (t) => {
  await pawl(["run", "--out", path("own")], home);
  const { status, json } = await replay(path(""), "--task", TASK, "--json");
  t.equal(status, 1);
  const rows = json.bags.map(({ bag, outcome, error }) => [bag, outcome ?? error.code]);
  t.same(rows, [
    ["crashed", "unverified"],
    ["green.mcap", "needs_person"],
    ["junk\u001b[2J.mcap", "badBag"],
    ["no-wrist.mcap", "signalMissing"],
    ["old", "notMcap"],
    ["own/sort-1.mcap", "achieved"],
    ["packed", "notMcap"],
    ["split", "achieved"],
  ]);
  t.equal(json.bags[1].task, "pick up the green cube");
  t.match(json.bags[3].error.message, /\/wrist\/image \(cameras.wrist.imageTopic\) is not in the bag.*\/scene\/image/s);
  t.match(json.bags[4].error.message, /rosbags-convert/);
  t.match(json.bags[6].error.message, /zstd -d/);

  const { stdout, stderr } = await replay(path(""));
  t.match(stdout, /^green\.mcap +needs_person +0 of 1 /m);
  t.match(stdout, /^split +error: Say what the robot was to do/m);
  t.notOk(`${stdout}${stderr}`.includes("\u001b"));
});

t.test("bad input is refused", async (t) => {
  for (const [code, ...words] of [
    ["badBag", path("nowhere.mcap"), TASK],
    ["unclearTask", path("split"), "dance"],
    ["noWitness", path("split"), "put the spoon in the bin"],
  ]) {
    t.match(await replay(...words, "--json"), { status: 2, json: { error: { code } } });
  }
  t.match(await pawl(["replay", path("split"), TASK]), { status: 2, stderr: /--config/ });
});
