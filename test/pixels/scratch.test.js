import t from "tap";
import { Scratch } from "#pawl/perception/pixels/scratch.js";

const originals = (count, first = 0) =>
  Array.from({ length: count }, (_, index) => new Uint8Array(100).fill(first + index));
const shared = (copies) => copies.map(({ buffer }) => buffer).filter((buffer) => buffer instanceof SharedArrayBuffer);

t.test("a copy is left alone while it is lent, and its memory serves again afterwards", async (t) => {
  const scratch = new Scratch();
  const first = await scratch.lend(originals(3), async (outer) => {
    const inner = await scratch.lend(originals(40, 50), async (copies) => copies);
    t.same(
      inner.map((copy) => copy[99]),
      originals(40, 50).map((bytes) => bytes[99]),
    );
    t.same(
      outer.map((copy) => copy[99]),
      [0, 1, 2],
    );
    return [...outer, ...inner];
  });
  t.equal(shared(first).length, 16, "the rest are plain copies");
  await t.rejects(scratch.lend(originals(16), () => Promise.reject(new Error("failed"))));
  const again = await scratch.lend(originals(16), async (copies) => copies);
  t.equal(new Set(shared([...first, ...again])).size, 16);
  t.equal(shared(again).length, 16);
});
