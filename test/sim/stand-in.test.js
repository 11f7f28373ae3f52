import t from "tap";
import { OpenpiClient } from "#pawl/models/openpi/client.js";
import { NdArray } from "#pawl/models/openpi/codec.js";
import { readPrompt } from "#pawl/sim/stand-in/prompt.js";
import { serveStandIn } from "#pawl/sim/stand-in/server.js";

const CUBE = [0.5, 0, 0.02];
const GRASP = [0.5, 0, 0.023];
const SEAT = [0.5, 0.16, 0.023];
const PLACE = "place the red cube in the bin";
const sight = {
  grasp: (name) => (name === "red cube" ? { position: CUBE, yaw: 0 } : undefined),
  seat: () => ({ position: SEAT, yaw: 0 }),
  isSeated: () => false,
};
const image = NdArray.uint8(new Uint8Array(3), [1, 1, 3]);

async function connect(t, kind) {
  const server = await serveStandIn(kind, sight);
  t.teardown(() => server.close());
  const client = new OpenpiClient({ url: server.url });
  const ask = async (prompt, position, opening) => {
    const state = NdArray.float32([...position, 0, Math.PI, 0, opening / 2, -opening / 2]);
    const observation = {
      prompt,
      "observation/state": state,
      "observation/image": image,
      "observation/wrist_image": image,
    };
    const { actions } = await client.exchange(observation, new AbortController().signal);
    t.match(actions, { dtype: "<f4", shape: [16, 7] });
    const sum = (column) => actions.numbers().reduce((total, value, i) => total + (i % 7 === column ? value : 0), 0);
    return { y: 0.05 * sum(1), z: 0.05 * sum(2), closed: sum(6) > 0 };
  };
  return { client, ask };
}

t.test("prompts", (t) => {
  t.same(readPrompt("Pick up the Red Cube."), [{ subject: "red cube", target: undefined }]);
  t.same(
    readPrompt("pick up the red cube and place it in the bin, then stack the green cube on top of the blue cube"),
    [
      { subject: "red cube", target: "bin" },
      { subject: "green cube", target: "blue cube" },
    ],
  );
  t.same(readPrompt("dance"), []);
  t.end();
});

t.test("prompts with drawers, pushes and counts", (t) => {
  const slide = (verb) => ({ verb, subject: "drawer", target: undefined });
  t.same(readPrompt("Open the drawer, put the red cube in it and close it"), [
    slide("open"),
    { subject: "red cube", target: "drawer" },
    slide("close"),
  ]);
  t.same(readPrompt("push the cube to the mat"), [{ verb: "push", subject: "red cube", target: "green mat" }]);
  t.same(readPrompt("pick up the block from the drawer"), [{ subject: "blue block", target: undefined }]);
  const back = { subject: "red cube", target: "where it was" };
  t.same(readPrompt("put the cube back"), [back]);
  t.same(readPrompt("Pick up the cube and put it back, three times"), [back, back, back]);
  t.same(readPrompt("pick up the cube and put it back twice, then shut the drawer"), [back, back, slide("close")]);
  t.equal(readPrompt("put the cube back 99999999999 times").length, 100);
  t.end();
});

t.test("the plain stand-in carries on with empty fingers, and forgets on a new connection", async (t) => {
  const { client, ask } = await connect(t, "stand-in");
  t.ok((await ask(PLACE, GRASP, 0.08)).closed, "it closes at the cube");
  const carrying = await ask(PLACE, [0.5, 0, 0.14], 0);
  t.ok(carrying.closed && carrying.y > 0.05, "it heads for the bin");
  t.notOk((await ask(PLACE, [0.5, 0.16, 0.03], 0)).closed, "it lets go");
  t.ok(Math.abs((await ask(PLACE, [0.5, 0.16, 0.15], 0.08)).y) < 1e-4, "it stays");
  client.disconnect();
  t.ok((await ask(PLACE, [0.5, 0.16, 0.15], 0.08)).y < -0.05, "it starts again");
});

t.test("it starts from closed fingers, and stays still for a thing that it cannot see", async (t) => {
  const { client, ask } = await connect(t, "stand-in");
  const carrying = await ask(PLACE, [0.5, 0, 0.14], 0.04);
  t.ok(carrying.closed && carrying.y > 0.05);
  client.disconnect();
  t.same(await ask("pick up the mug", [0.4, 0, 0.2], 0.08), { y: 0, z: 0, closed: false });
});

t.test("the retrying stand-in goes back for a cube that is not in its hand", async (t) => {
  const { ask } = await connect(t, "stand-in-retrying");
  await ask(PLACE, GRASP, 0.08);
  t.notOk((await ask(PLACE, [0.5, 0, 0.1], 0)).closed);
  await ask(PLACE, [0.5, 0, 0.1], 0.08);
  t.ok((await ask(PLACE, [0.5, 0, 0.19], 0.08)).z < -0.05);
});

t.test("a bad observation is answered with its cause", async (t) => {
  const { ask } = await connect(t, "stand-in");
  await t.rejects(ask(PLACE, [Number.NaN, 0, 0], 0.08), /8 finite numbers/);
});
