import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { messageOf, Refusal } from "../../core/errors.js";
import { Request } from "./request.js";
import { Script } from "./script.js";

/** A run is labelled by its model's name, so no other name is served. */
const MODEL = "stand-in";
const MAX_REQUEST_BYTES = 32 << 20;

/** The scripted reply to an agent's request. Throws for any other. */
export function scriptedReply(body: unknown): object {
  const request = new Request(body);
  const commands = new Script(request).route().map((stance) => ({ values: request.valuesOf(stance) }));
  const done = commands.length === 0;
  return request.chunked ? { commands, done } : { values: [], ...commands[0], done };
}

async function complete(incoming: IncomingMessage): Promise<object> {
  if (!(Number(incoming.headers["content-length"]) <= MAX_REQUEST_BYTES)) throw new Error("the request is too long");
  const body = (await json(incoming)) as { model?: unknown };
  if (body.model !== MODEL) throw new Error(`name the model "${MODEL}"`);
  const message = { role: "assistant", content: JSON.stringify(scriptedReply(body)) };
  return { object: "chat.completion", model: MODEL, choices: [{ index: 0, finish_reason: "stop", message }] };
}

export interface ScriptedModel {
  /** For `models.agent.url` and `models.agent.model`. */
  readonly url: string;
  readonly model: string;
  close(): Promise<void>;
}

/** Serves a scripted stand-in for an agent's model, on a loopback port. Without `port`, it takes a free one. */
export async function serveScriptedModel(port = 0): Promise<ScriptedModel> {
  const server = createServer(async (incoming, response) => {
    const refusal = (error: unknown) => ({
      error: { message: `This scripted stand-in is only an agent, with state and marks: ${messageOf(error)}` },
    });
    const body = await complete(incoming).catch(refusal);
    response.writeHead("error" in body ? 404 : 200, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  await once(server.listen(port, "127.0.0.1"), "listening").catch((error) => {
    throw new Refusal("portTaken", `The stand-in cannot listen on port ${port}: ${messageOf(error)}. Choose another.`);
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    model: MODEL,
    async close() {
      server.close();
      server.closeAllConnections();
      await once(server, "close");
    },
  };
}
