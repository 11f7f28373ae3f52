import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { Refusal } from "../../core/errors.js";
import type { Desk } from "../../core/labelling.js";
import type { ServedConsole } from "../server.js";
import { type ConsoleSettings, checkExposure, tokenOf, urlOf } from "../settings.js";
import { Access } from "../thread/access.js";
import { failureOf, httpServer } from "../thread/http.js";
import { route } from "./routes.js";

/** Not the console's: a daemon that found that taken would move, and `pawl ctl stop` would come here. */
export const LABEL_PORT = 7294;

/**
 * Serves the page for labelling. It is no part of a daemon, whose console must never wait for a disk before a stop.
 * Throws a `Refusal`: `portTaken`, `cannotListen`, `tokenNeeded` or `badToken`.
 */
export async function serveLabelling(
  settings: ConsoleSettings,
  desk: Desk,
  warn: (text: string) => void,
): Promise<ServedConsole> {
  const token = tokenOf(settings);
  checkExposure(settings, token, "see the looks and change their labels");
  const access = new Access({ ...settings, token });
  const { server } = httpServer((request) => route(request, access, desk), warn);
  await once(server.listen(settings.port, settings.host), "listening").catch((error) => {
    const { code, message } = failureOf(error, settings, "--port");
    throw new Refusal(code, message);
  });
  return {
    url: urlOf({ host: settings.host, port: (server.address() as AddressInfo).port }),
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}
