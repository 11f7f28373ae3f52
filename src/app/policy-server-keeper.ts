// A process of its own, which outlives Pawl. The kernel closes its input however Pawl ends, even by SIGKILL.
import { text } from "node:stream/consumers";
import { endGroup } from "./process-group.js";

const group = await text(process.stdin);
if (group !== "") await endGroup(Number(group));
