// The process that holds one model. Here a call may block for as long as it likes.
import { getPriority, setPriority } from "node:os";
import { messageOf, Refusal } from "../../core/errors.js";
import type { Calls, Reply, Request, Role, Source } from "./protocol.js";

let call: Calls[Role];

async function open(source: Source): Promise<void> {
  // The reflex comes first when cores are short. Threads that start later inherit this.
  if ("hardware" in source) setPriority(Math.max(getPriority(), source.hardware.niceness));
  call =
    "folder" in source
      ? await (await import("../onnx/load.js")).loadModel(source.folder, source.hardware)
      : (await import("../remote/client.js")).remoteCalls(source.endpoint)[source.role];
}

async function answer(request: Request): Promise<Reply> {
  try {
    return { result: await ("source" in request ? open(request.source) : Reflect.apply(call, null, request.args)) };
  } catch (error) {
    return { error: messageOf(error), code: error instanceof Refusal ? error.code : undefined };
  }
}

// Ctrl-C reaches the whole process group, and Pawl may still need a look while it stops.
process.on("SIGINT", () => {});
process.on("disconnect", () => process.exit());
process.on("message", async (request: Request) => process.send?.(await answer(request)));
