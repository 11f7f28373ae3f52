import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import type { Start } from "../link.js";
import { type Failure, TOKEN_PREFIX } from "../protocol.js";
import { inUrl, isLoopback, TOKEN_VARIABLE } from "../settings.js";

export interface Denial extends Failure {
  readonly status: number;
}

const digestOf = (token: string): Buffer => createHash("sha256").update(token).digest();

function shownToken({ headers }: IncomingMessage): string {
  const bearer = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
  const offered = headers["sec-websocket-protocol"]?.split(/\s*,\s*/).find((name) => name.startsWith(TOKEN_PREFIX));
  return bearer ?? Buffer.from(offered?.slice(TOKEN_PREFIX.length) ?? "", "base64url").toString();
}

/** What the client calls itself, which anyone may choose, and its address. */
export function nameOf({ socket }: IncomingMessage, url: URL): string {
  const client = /^[\w.@ -]{1,40}$/.exec(url.searchParams.get("client") ?? "")?.[0] ?? "client";
  return `${client} at ${socket.remoteAddress?.replace(/^::ffff:/, "") ?? "an unknown address"}`;
}

/** Who may talk to the console. */
export class Access {
  readonly #names: readonly string[];
  readonly #anyAddress: boolean;
  readonly #digest: Buffer | undefined;

  constructor({ host, allowedHosts, token }: Start["settings"]) {
    this.#names = [host, ...allowedHosts].map((name) => new URL(`http://${inUrl(name)}`).hostname);
    this.#anyAddress = !isLoopback(host);
    this.#digest = token === undefined ? undefined : digestOf(token);
  }

  /** Keeps out other sites' pages, which a browser on a trusted computer would otherwise let in. */
  checkSite({ headers: { host = "", origin } }: IncomingMessage): Denial | undefined {
    if (!this.#isOurs(host)) {
      const message = "The console does not answer to this host name. Use its address, or set console.allowedHosts.";
      return { status: 403, code: "foreignHost", message };
    }
    // Programs send no Origin, and a page cannot leave it out. Behind a TLS proxy the console's own is https.
    if (origin === undefined || ["http", "https"].some((scheme) => new URL(`${scheme}://${host}`).origin === origin))
      return undefined;
    return { status: 403, code: "foreignOrigin", message: "Only the console's own page may use it from a browser." };
  }

  checkToken(request: IncomingMessage): Denial | undefined {
    if (this.#digest === undefined || timingSafeEqual(this.#digest, digestOf(shownToken(request)))) return undefined;
    const message = `The token is missing or wrong. Give the one in the daemon's console.token, console.tokenFile or ${TOKEN_VARIABLE}.`;
    return { status: 401, code: "wrongToken", message };
  }

  /** The port is free, since a tunnel changes it. Nobody can rebind a bare address. */
  #isOurs(host: string): boolean {
    if (!/^[\w.:[\]-]+$/.test(host) || !URL.canParse(`http://${host}`)) return false;
    const { hostname } = new URL(`http://${host}`);
    if (isLoopback(hostname) || this.#names.includes(hostname)) return true;
    return this.#anyAddress && isIP(hostname.replace(/^\[|\]$/g, "")) !== 0;
  }
}
