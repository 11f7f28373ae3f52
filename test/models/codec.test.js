import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import t from "tap";
import { Random } from "#pawl/core/random.js";
import { decode, encode, NdArray } from "#pawl/models/openpi/codec.js";
import { installedPeerPython } from "../../bench/peers.js";
import { openPixels } from "../pixels/fixture.js";
import { draw, table } from "../pixels/scenes.js";

const hex = (text) => Buffer.from(text.replaceAll(" ", ""), "hex");

t.test("an array's keys are bin, and the others str", async (t) => {
  const bin = (word) => `c4 ${word.length.toString(16).padStart(2, "0")} ${Buffer.from(word).toString("hex")}`;
  const bytes = hex(
    `81 a161 84 ${bin("__ndarray__")} c3 ${bin("data")} c404 0000c03f ${bin("dtype")} a3 3c6634 ${bin("shape")} 9101`,
  );
  t.same(encode({ a: NdArray.float32([1.5]) }), bytes);
  t.same(decode(bytes).a.numbers(), [1.5]);
});

t.test("what is not one map of plain data is refused", async (t) => {
  for (const [name, bytes] of Object.entries({
    "a list": "90",
    "trailing bytes": "80 00",
    "a list longer than the message": "81 a161 dd ffffffff",
    "deep nesting": `81 a161 ${"91".repeat(17)} 00`,
    "very deep nesting": `81 a161 ${"91".repeat(100_000)} 00`,
    "an extension": "81 a161 d6ff 00000000",
    "a list for a key": "81 90 00",
  })) {
    t.throws(() => decode(hex(bytes)), name);
  }
  t.throws(() => decode(encode({ a: new NdArray("<f4", [-1], new Uint8Array()) })), /valid dtype, shape or data/);
});

t.test("a damaged message leaves the next one readable", async (t) => {
  const random = new Random(1, "damage");
  const bytes = encode({ actions: NdArray.float32([1, 2], [1, 2]), timing: { ms: 3 } });
  const expected = decode(bytes);
  let refused = 0;
  for (let round = 0; round < 5000; round++) {
    const damaged = Buffer.from(bytes);
    for (let i = 0; i < 3; i++) damaged[Math.floor(random.between(0, bytes.length))] = random.between(0, 256);
    try {
      decode(damaged);
    } catch {
      refused++;
    }
  }
  t.ok(refused > 1000);
  t.strictSame(decode(bytes), expected);
});

const python = installedPeerPython();
const skip = python ? false : "needs openpi-client: run `node bench/peers.js`";

t.test("the real openpi-client reads our messages, and we read its", { skip }, async (t) => {
  const sizes = [
    [640, 480],
    [240, 320],
    [101, 333],
    [50, 37],
    [224, 224],
    [256, 256],
  ];
  const images = sizes.map(([width, height]) => draw(table(1), { width, height, noise: 20 }));
  const message = {
    images: images.map(({ width, height, data }) => NdArray.uint8(data, [height, width, 3])),
    state: NdArray.float32([0.5, -2]),
    prompt: "räum auf 🧹",
  };
  const script = fileURLToPath(new URL("openpi_peer.py", import.meta.url));
  const answer = decode(execFileSync(python, [script], { input: encode(message), maxBuffer: 2 ** 24 }));
  t.same(answer.types, { images: "list", state: "ndarray", prompt: "str" });
  t.ok(encode(answer.echo).equals(encode(message)));
  t.same(
    [answer.actions.shape, answer.actions.numbers()],
    [
      [2, 3],
      [0, 2, 4, 1, 3, 5],
    ],
  );
  t.same(answer.timing, { infer_ms: 1.5, steps: 2 ** 40 });

  const pixels = openPixels(t);
  for (const [i, image] of images.entries()) {
    const ours = await pixels.policyImage(image, { size: 224 });
    const worst = answer.resized[i].data.reduce((most, byte, at) => Math.max(most, Math.abs(byte - ours[at])), 0);
    // For a very tall picture Pillow swaps its two passes, which round differently.
    t.ok(worst <= (image.height > 3 * image.width ? 1 : 0), `${sizes[i]} differs by ${worst}`);
  }
});
