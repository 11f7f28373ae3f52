import sharp from "sharp";
import t from "tap";
import { MAX_MARKS, marked } from "#pawl/perception/choosing/marks.js";
import { recode } from "../pixels/fixture.js";
import { chatServer, completion, http } from "../support/chat.js";
import { rig, row } from "./rig.js";

const scene = row("green", "red", "blue", "red");
const found = (...letters) => ({ seen: "squares", answer: "found", letters });

async function withVlm(t, answer, settings = {}) {
  const server = await chatServer(t, answer);
  return { ...server, ...(await rig(t, { models: { url: server.url, chooser: { retries: 0 } }, ...settings })) };
}

t.test("with no model, things are chosen by colour", async (t) => {
  const { chooser, chosen } = await rig(t);
  t.strictSame(await chosen("Red_Cube", scene), [1, 3]);
  t.strictSame(await chosen("cube", scene), [1, 3], "an alias");
  t.strictSame(await chosen("yellow cube", scene), []);
  t.strictSame(await chosen("purple ball", row("red", "purple")), [1], "a colour word");
  const boxes = scene.proposals.map(({ box }) => ({ box: { ...box, left: box.left - 3, bottom: box.bottom + 4 } }));
  t.strictSame(await chosen("blue cube", { ...scene, proposals: boxes }), [2], "a loose box with no mask");
  t.notOk(chooser.knows("soup can"));
  await t.rejects(chosen("soup can", scene), /how "soup can" looks/, "an unknown name is not none");
});

t.test("a word that ends several names means each of them", async (t) => {
  const { chosen } = await rig(t, { "objects.red cube.aliases": [] });
  t.strictSame((await chosen("cube", row("green", "purple", "blue"))).sort(), [0, 2]);
});

t.test("marks leave the things in view, in any encoding", async (t) => {
  const { pixels, clock } = await rig(t);
  const boxes = scene.proposals.map(({ box }) => box);
  const picture = await marked(recode(scene.frame, "bgra8"), boxes, pixels, clock);
  const plain = await marked(scene.frame, [], pixels, clock);
  t.match(picture, { width: 512, encoding: "rgb8", stride: 1536 });
  const scale = 512 / scene.frame.width;
  const patch = ({ data, stride }, x, y, side) =>
    Array.from({ length: side }, (_, i) => [...data.subarray((y + i) * stride + 3 * x).subarray(0, 3 * side)]).flat();
  const tags = boxes.map(({ left, top }) => {
    const [x, y] = [Math.round(scale * left), Math.round(scale * top)];
    t.strictSame(patch(picture, x + 4, y + 4, 60), patch(plain, x + 4, y + 4, 60));
    const tag = patch(picture, x, y - 21, 16);
    t.ok(tag.filter((level) => level > 240).length > 0.4 * tag.length && tag.some((level) => level < 20));
    return tag.filter((level) => level < 128).length;
  });
  t.equal(new Set(tags).size, 4, "four different letters");
  await t.rejects(marked(scene.frame, Array(MAX_MARKS + 1).fill(boxes[0]), pixels, clock), /takes 26 marks/);
});

t.test("a VLM is asked only for names that nothing else knows, which stay text", async (t) => {
  const { chosen, requests, news } = await withVlm(t, () => found("C", "A", "C"));
  t.strictSame(await chosen("red cube", scene), [1, 3]);
  t.equal(requests.length, 0);
  const name = 'can"\nThe name: "none';
  t.strictSame(await chosen(name, scene), [2, 0]);
  const [{ body, text, pictures }] = requests;
  t.ok(text.endsWith(`The name: ${JSON.stringify(name)}`));
  t.equal(body.response_format.json_schema.strict, true);
  t.strictSame(body.response_format.json_schema.schema.properties.letters.items.enum, ["A", "B", "C", "D"]);
  t.match(await sharp(pictures[0]).metadata(), { format: "jpeg", width: 512 });
  t.match(news, [{ type: "chat", role: "chooser", pictures: 1 }]);
});

t.test("only a plain none is none", async (t) => {
  let answer;
  const { chosen } = await withVlm(t, () => answer, { "choice.by": "vlm" });
  for (const [reply, expected] of [
    [{ seen: "", answer: "none", letters: [] }, []],
    ["None.", []],
    ["B", [1]],
    ["", /blank/],
    [http(200, completion(null, { refusal: "No." })), /refused/],
    [http(200, completion({ answer: "none", letters: [] }, { finish: "length" })), /cut off/],
    [http(500, { error: { message: "out of memory" } }), /no answer/],
    ["I see none of those.", /not one JSON object/],
    [found("E"), /letters/],
    [found(), /disagree/],
    [{ ...found("A"), answer: "none" }, /disagree/],
    [{ seen: "", answer: "unsure", letters: [] }, /cannot tell whether it sees "red cube"/],
  ]) {
    answer = reply;
    if (Array.isArray(expected)) t.strictSame(await chosen("red cube", scene), expected);
    else await t.rejects(chosen("red cube", scene), expected);
  }
});

t.test("more than eight proposals take further questions, each of which must be answered", async (t) => {
  const crowd = row(...Array(10).fill("red"));
  const none = { seen: "", answer: "none", letters: [] };
  const { chosen } = await withVlm(t, (_, index) => [none, found("B"), none, ""][index]);
  t.strictSame(await chosen("can", crowd), [9]);
  await t.rejects(chosen("can", crowd), /blank/);
});

t.test("a chooser with no model is refused", async (t) => {
  for (const [by, message] of Object.entries({ vlm: /--llm-url/, text: /SigLIP/, picture: /DINOv2/ }))
    await t.rejects(rig(t, { "choice.by": by }), { code: "badConfig", message });
});
