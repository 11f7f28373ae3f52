// The process that holds one model. Here a call may block for as long as it likes.
import { getPriority, setPriority } from "node:os";
import { messageOf, Refusal } from "../../core/errors.js";
import type { Calls, Reply, Request, Source } from "./protocol.js";

let call: Calls[keyof Calls];

async function load(source: Source): Promise<typeof call> {
  if ("folder" in source) return (await import("../onnx/load.js")).loadModel(source.folder, source.hardware);
  if ("endpoint" in source) return (await import("../remote/client.js")).remoteCalls(source.endpoint)[source.role];
  const { encoders, head, hardware } = source;
  return head === undefined
    ? (await import("../head/encoders.js")).openEncoders(encoders, hardware)
    : (await import("../head/load.js")).loadHead(head, encoders, hardware);
}

async function open(source: Source): Promise<void> {
  // The reflex comes first when cores are short. Threads that start later inherit this.
  if ("hardware" in source) setPriority(Math.max(getPriority(), source.hardware.niceness));
  call = await load(source);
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
