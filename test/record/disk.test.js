import { spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as wallSleep } from "node:timers/promises";
import zstd from "@foxglove/wasm-zstd";
import { McapIndexedReader, McapStreamReader } from "@mcap/core";
import t from "tap";
import { replayRecording } from "#pawl/app/replay.js";
import { Random } from "#pawl/core/random.js";
import { mendRecording } from "#pawl/record/mend.js";
import { Backlog } from "#pawl/record/write/backlog.js";
import { pawl, withFilesUpTo } from "../support/cli.js";
import { itemsOf, recorded, scratch } from "../support/recorded.js";

await zstd.isLoaded;
const decompressHandlers = { zstd: (bytes, size) => zstd.decompress(bytes, Number(size)) };
const PICK = { instruction: "pick up the red cube" };
const folder = scratch(t);
const whole = await recorded(folder, {}, PICK);

/** By the library's own reader, which needs the footer. */
function isValid(file) {
  const reader = new McapStreamReader({ decompressHandlers });
  reader.append(readFileSync(file));
  while (reader.nextRecord());
  return reader.done();
}

async function readByIndex(file) {
  const handle = await open(file);
  const readable = {
    size: async () => BigInt((await handle.stat()).size),
    read: async (offset, size) =>
      (await handle.read(Buffer.alloc(Number(size)), 0, Number(size), Number(offset))).buffer,
  };
  const reader = await McapIndexedReader.Initialize({ readable, decompressHandlers });
  let count = 0n;
  for await (const _ of reader.readMessages()) count++;
  await handle.close();
  return { count, stated: reader.statistics.messageCount };
}

t.test("a closed recording has a true index, and a second run does not overwrite it", async (t) => {
  const { count, stated } = await readByIndex(whole.file);
  t.ok(count > 5000n);
  t.equal(count, stated);
  t.same(await mendRecording(whole.file), { mended: false, tornBytes: 0 });
  t.equal((await recorded(folder, { "task.maxSeconds": 0.2 })).file, join(folder, "run-2.mcap"));
});

t.test("an open recording is a valid file", async (t) => {
  const out = scratch(t);
  const play = async (session, task) => {
    t.ok(isValid(join(out, "run.mcap")), "from the start");
    await t.rejects(mendRecording(join(out, "run.mcap")), { code: "stillRecording" });
    const result = await session.runTask(task);
    await session.cell.close();
    while (!(await itemsOf(join(out, "run.mcap"))).some(({ type }) => type === "result")) await wallSleep(100);
    await wallSleep(1000);
    t.ok(isValid(join(out, "run.mcap")), "and between writes");
    return result;
  };
  await recorded(out, { "task.maxSeconds": 1 }, { play });
});

t.test("a file cut anywhere replays up to the cut, says so, and can be mended", async (t) => {
  const bytes = readFileSync(whole.file);
  const random = new Random(4, "cuts");
  const file = join(folder, "cut.mcap");
  for (let i = 0; i < 6; i++) {
    writeFileSync(file, bytes.subarray(0, Math.round(random.between(0.1, 0.9) * bytes.length)));
    const before = await replayRecording(file);
    t.has(before, { identical: false, difference: undefined, gaps: [{ kind: "cutShort" }] });
    rmSync(`${file}.torn`, { force: true });
    const [{ size }, { tornBytes }] = [statSync(file), await mendRecording(file)];
    t.ok(readFileSync(`${file}.torn`).equals(bytes.subarray(size - tornBytes, size)), "what is cut off is kept");
    const { count, stated } = await readByIndex(file);
    t.equal(count, stated);
    t.same(await replayRecording(file), before, "mending loses nothing");
  }
  writeFileSync(file, Buffer.concat([bytes.subarray(0, bytes.length >> 1), Buffer.alloc(100_000)]));
  t.has(await pawl(["mend", file, "--json"]), { status: 0, json: { mended: true } }, "zeros after a power cut");
  t.ok(isValid(file));
});

t.test("a chunk whose indexes were cut off gets them back", async (t) => {
  const bytes = readFileSync(whole.file);
  const { chunkIndexes } = await McapIndexedReader.Initialize({
    readable: {
      size: async () => BigInt(bytes.length),
      read: async (at, size) => bytes.subarray(Number(at), Number(at + size)),
    },
  });
  const chunk = chunkIndexes.find(({ messageIndexOffsets }) => messageIndexOffsets.size > 2);
  const [first, second] = [...chunk.messageIndexOffsets.values()].map(Number);
  const mendedAt = async (length) => {
    const file = join(scratch(t), "cut.mcap");
    writeFileSync(file, bytes.subarray(0, length));
    await mendRecording(file);
    return readFileSync(file);
  };
  const untorn = await mendedAt(first + Number(chunk.messageIndexLength));
  for (const length of [first, first + 12, second, second + 12]) t.ok((await mendedAt(length)).equals(untorn));
});

t.test("damage is reported", async (t) => {
  const bytes = readFileSync(whole.file);
  const file = join(folder, "damaged.mcap");
  writeFileSync(file, bytes.fill(7, bytes.length >> 1, (bytes.length >> 1) + 60_000));
  const { identical, gaps } = await replayRecording(file);
  t.equal(identical, false);
  t.equal(gaps[0].kind, "damaged");
  // With no index, as a killed run leaves it.
  writeFileSync(file, bytes.fill(0, bytes.length >> 1, bytes.length - 8));
  await t.rejects(mendRecording(file), { message: /damaged at byte \d+, and not torn/ });
  t.ok(readFileSync(file).equals(bytes), "and mending cuts nothing off");
  bytes.write("4", bytes.indexOf('"liftMetres":0.03') + '"liftMetres":0.0'.length);
  writeFileSync(file, bytes);
  await t.rejects(replayRecording(file), { code: "damagedRecording" });
  writeFileSync(file, "not a recording");
  await t.rejects(mendRecording(file), { code: "notARecording" });
  t.equal(readFileSync(file, "utf8"), "not a recording");
});

t.test("a slow disk loses previews, then spares, then evidence, and the queue stays bounded", async (t) => {
  const warnings = [];
  const backlog = new Backlog({ queueMegabytes: 10, minFreeMegabytes: 0 }, 1e12, (text) => warnings.push(text));
  const frame = { data: new Uint8Array(100_000) };
  const parcels = [
    { kind: "preview", cargo: "previews", frame },
    { kind: "evidence", cargo: "spares", frame },
    { kind: "evidence", cargo: "evidence", frame },
    { kind: "tape", cargo: "entries", tape: new Float64Array(1250) },
  ];
  let bytes = 0;
  for (let i = 0; i < 500; i++) {
    for (const parcel of parcels) if (backlog.offer(parcel)) bytes += (parcel.tape ?? frame.data).byteLength;
  }
  t.match(warnings, [/keep up.*no witness used/, /might need/, /that a witness used/, /has a gap/]);
  t.equal(warnings.length, 4, "each is said once");
  t.ok(bytes > 9.9e6 && bytes <= 10e6);
  while (backlog.waiting) backlog.take();
  t.notOk(backlog.offer(parcels[0]), "what the writer holds still counts");
  for (let i = 0; i < 30; i++) backlog.settle({ freeBytes: 1e12, pruned: [] });
  t.ok(backlog.offer(parcels[0]), "and there is room again once it has caught up");
});

t.test("a nearly full disk keeps the decisions and leaves the frames out", async (t) => {
  const run = await recorded(scratch(t), { "recording.minFreeMegabytes": 1e9 }, PICK);
  t.has(run, { outcome: "achieved", seconds: whole.seconds });
  t.match(run.notes, [/nearly full.*no witness used/, /that a witness used/]);
  t.has(await replayRecording(run.file), {
    identical: false,
    gaps: [{ kind: "frames" }],
    verdicts: [{ replayed: null }],
  });
  t.ok((await itemsOf(run.file)).at(-1).dropped.evidence > 0);
});

t.test("writes that fail are survived, reported and taken back", async (t) => {
  const out = scratch(t);
  const limited = (kilobytes) =>
    spawnSync(...withFilesUpTo(kilobytes, ["run", PICK.instruction, "--json", "--out", out]), { encoding: "utf8" });
  const { status, stdout, stderr } = limited(750);
  const { outcome, recording } = JSON.parse(stdout);
  t.same([status, outcome], [0, "achieved"]);
  t.match(stderr, /A write failed \(EFBIG.*has a gap/);
  t.ok(isValid(recording));
  t.has(await replayRecording(recording), { identical: false, difference: undefined });

  const none = limited(1);
  t.has(JSON.parse(none.stdout), { outcome: "achieved", recording: undefined });
  t.match(none.stderr, /not recorded/);
});

const small = join(folder, "small");
mkdirSync(small);
const mounted = spawnSync("mount", ["-t", "tmpfs", "-o", "size=16m", "tmpfs", small]).status === 0;
t.test(
  "a disk that fills and is then freed",
  { skip: !mounted && "it takes root to mount a small disk" },
  async (t) => {
    t.teardown(() => spawnSync("umount", ["-l", small]));
    const filler = join(small, "filler");
    const play = async (session, task) => {
      t.throws(() => writeFileSync(filler, Buffer.alloc(17e6)), { code: "ENOSPC" });
      const told = new Promise((resolve) => session.onNews(({ text }) => /has a gap/.test(text) && resolve()));
      await told;
      rmSync(filler);
      return session.runTask(task);
    };
    const run = await recorded(small, { "recording.minFreeMegabytes": 8, "embedded.speed": 4 }, { ...PICK, play });
    t.equal(run.outcome, "achieved");
    t.match(run.notes.join("\n"), /ENOSPC/);
    t.ok(isValid(run.file));
    const items = await itemsOf(run.file);
    t.has(
      items.find(({ type }) => type === "gap"),
      { kind: "dropped" },
    );
    t.has(
      items.find(({ type }) => type === "result"),
      { outcome: "achieved" },
      "it records again when there is room",
    );
    t.has(await replayRecording(run.file), { identical: false, gaps: [{ kind: "dropped" }], verdicts: { length: 0 } });
  },
);

t.test("only a cap prunes, oldest first, and only Pawl's own recordings", async (t) => {
  const out = scratch(t);
  const bytes = readFileSync(whole.file);
  const foreign = Buffer.from(bytes);
  foreign.write("ros2", foreign.indexOf("pawl"));
  const files = {
    "bag.mcap": foreign,
    "notes.mcap": "text",
    "copy.bak": bytes,
    "kept.mcap": bytes,
    "a.mcap": bytes,
    "c.mcap": bytes,
    "b.mcap": bytes,
  };
  for (const [i, [name, content]] of Object.entries(files).entries()) {
    writeFileSync(join(out, name), content);
    utimesSync(join(out, name), 1000 + i, 1000 + i);
  }
  chmodSync(join(out, "kept.mcap"), 0o444);
  const brief = { "task.maxSeconds": 0.2 };
  const first = await recorded(out, brief);
  t.equal(readdirSync(out).length, 8);
  const cap = (2 * bytes.length + 3 * statSync(first.file).size) / 1e6;
  const { notes } = await recorded(out, { ...brief, "recording.maxTotalMegabytes": cap });
  t.same(readdirSync(out).sort(), [
    "b.mcap",
    "bag.mcap",
    "copy.bak",
    "kept.mcap",
    "notes.mcap",
    "run-2.mcap",
    "run.mcap",
  ]);
  t.match(notes, [/Deleted.*a\.mcap.*c\.mcap/]);
  const refused = ["run", "put the sponge in the bin", "--out", out, "--set", "recording.maxTotalMegabytes=1"];
  t.has(await pawl(refused), { status: 2 });
  t.equal(readdirSync(out).length, 7, "a refused run deletes nothing");
});

t.test("a folder that cannot be written is refused, and recording can be turned off", async (t) => {
  await t.rejects(recorded(join(whole.file, "below")), { code: "badOutFolder" });
  const out = scratch(t);
  t.has(await recorded(out, { "recording.enabled": false, "task.maxSeconds": 0.2 }), { file: undefined });
  t.same(readdirSync(out), []);
});
