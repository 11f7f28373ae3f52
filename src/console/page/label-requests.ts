import type { Chosen, Pile } from "../../core/labelling.js";
import type { Failure } from "../protocol.js";
import { authorization } from "./token.js";

const GIVE_UP_MS = 15_000;
const NO_REPLY: Failure = { code: "noReply", message: "Pawl does not answer. Start pawl label, and try again." };

async function ask<T>(path: string, read: (reply: Response) => Promise<T>, init?: RequestInit): Promise<T | Failure> {
  try {
    const reply = await fetch(path, { ...init, headers: authorization(), signal: AbortSignal.timeout(GIVE_UP_MS) });
    return reply.ok ? await read(reply) : ((await reply.json()).error ?? NO_REPLY);
  } catch {
    return NO_REPLY;
  }
}

/** The looks that are next, once any choice has been taken. */
export const fetchPile = (chosen?: Chosen): Promise<Pile | Failure> =>
  ask("looks", (reply) => reply.json(), chosen && { method: "POST", body: JSON.stringify(chosen) });

/** An `img` could not send the token. */
export function fetchPicture(name: string): Promise<ImageBitmap | Failure> {
  const damaged: Failure = { code: "badPicture", message: `${name} is damaged. Skip the look.` };
  return ask(`pictures/${name}`, async (reply) => createImageBitmap(await reply.blob()).catch(() => damaged));
}
