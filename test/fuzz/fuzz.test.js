// The first cases of each target. `npm run fuzz` runs many more, with sanitizers and limits on time and memory.
import t from "tap";
import { inputOf, loadTarget, TARGETS } from "./cases.js";

const CASES = { messages: 500, images: 200, serial: 500, arrays: 500, urdf: 60, workflow: 25, instruction: 400 };

for (const name of TARGETS) {
  await t.test(name, async (t) => {
    const target = await loadTarget(name);
    let accepted = 0;
    for (let number = 0; number < CASES[name]; number++) {
      try {
        if (await target.check(await inputOf(target, 1, number))) accepted++;
      } catch (error) {
        return t.error(error, `npm run fuzz -- ${name} --case ${number}`);
      }
    }
    t.ok(accepted > 0 && accepted < CASES[name], `${accepted} of ${CASES[name]} are accepted, and the rest refused`);
  });
}
