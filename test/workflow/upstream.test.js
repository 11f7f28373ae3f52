import { existsSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { checkWorkflow } from "#pawl/app/check-workflow.js";

const FOLDER = join(process.env.GAP_EXAMPLES ?? "", "steered_policy");
const skip = !existsSync(FOLDER) && "set GAP_EXAMPLES to the examples folder of a graph-as-policy checkout";

for (const name of ["graph_loop", "graph_grasp"])
  t.test(`GaP's ${name} lacks only the ports of its scripts`, { skip }, async (t) => {
    const { problems, notes, ports } = await checkWorkflow(join(FOLDER, name));
    t.same(
      problems.filter(({ message }) => !message.includes("needs a port")),
      [],
    );
    t.ok(ports.includes("scripts/approach/approach_above_target.py"));
    t.match(notes, [{ where: "nodes.target", message: /takes any error \("not_found"\) to the success/ }]);
  });
