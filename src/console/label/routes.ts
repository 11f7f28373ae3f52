import type { IncomingMessage } from "node:http";
import { json as readJson } from "node:stream/consumers";
import * as v from "valibot";
import { Refusal } from "../../core/errors.js";
import { CHOICES, type Chosen, type Desk } from "../../core/labelling.js";
import type { Access } from "../thread/access.js";
import { fileAt } from "../thread/files.js";
import { denied, json, NOT_FOUND, type Response, urlIn } from "../thread/http.js";
import { LIMITS } from "../thread/limits.js";

const PICTURES = "/pictures/";
const Body = v.strictObject({ set: v.string(), id: v.string(), choice: v.picklist(CHOICES) });
const STATUSES: Readonly<Record<string, number>> = {
  noSuchLook: 404,
  noSuchPicture: 404,
  otherSet: 409,
  notSaved: 507,
};

async function chosenIn(request: IncomingMessage): Promise<Chosen> {
  const fits = Number(request.headers["content-length"]) <= LIMITS.messageBytes;
  const parsed = v.safeParse(Body, fits && (await readJson(request).catch(() => undefined)));
  if (parsed.success) return parsed.output;
  const form = `"set", "id" and a "choice" of ${CHOICES.join(", ")}`;
  throw new Refusal("badMessage", `Send JSON with ${form}, and a Content-Length of at most ${LIMITS.messageBytes}.`);
}

function workFor(request: IncomingMessage, route: string, desk: Desk): (() => Promise<Response>) | undefined {
  if (route === "GET /looks") return async () => json(200, desk.pile());
  if (route === "POST /looks") {
    return async () => {
      desk.choose(await chosenIn(request));
      return json(200, desk.pile());
    };
  }
  if (!route.startsWith(`GET ${PICTURES}`)) return undefined;
  return async () => {
    const { mime, bytes } = await desk.picture(route.slice(`GET ${PICTURES}`.length));
    return { status: 200, type: mime, body: bytes };
  };
}

/** The page's own files are open, as the console's are. All that comes from the set needs the token. */
export async function route(request: IncomingMessage, access: Access, desk: Desk): Promise<Response> {
  const foreign = access.checkSite(request);
  if (foreign) return denied(foreign);
  const { pathname } = urlIn(request);
  const method = request.method === "HEAD" ? "GET" : request.method;
  const work = workFor(request, `${method} ${pathname}`, desk);
  if (work === undefined) {
    const file = method === "GET" ? await fileAt(pathname, "label.html") : undefined;
    return file ? { status: 200, ...file } : denied(NOT_FOUND);
  }
  const denial = access.checkToken(request);
  if (denial) return denied(denial);
  return work().catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    return denied({ status: STATUSES[error.code] ?? 400, code: error.code, message: error.message });
  });
}
