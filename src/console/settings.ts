import { isIP, isIPv4, isIPv6 } from "node:net";
import { Refusal } from "../core/errors.js";
import { readUserText } from "../core/files.js";

export const DEFAULT_HOST = "127.0.0.1";
export const DEFAULT_PORT = 7295;
export const TOKEN_VARIABLE = "PAWL_CONSOLE_TOKEN";
/** Long enough that guessing needs no lock-out, which could keep out a stop. */
export const TOKEN_FORM = "16 to 256 ASCII characters without spaces";

export interface ConsoleSettings {
  readonly host: string;
  readonly port: number;
  readonly token?: string | undefined;
  readonly tokenFile?: string | undefined;
  readonly allowedHosts: readonly string[];
}

export const isToken = (value: unknown): boolean => typeof value === "string" && /^[!-~]{16,256}$/.test(value);

export const isHostName = (value: unknown): boolean =>
  typeof value === "string" &&
  (isIP(value) !== 0 || /^\w[\w.-]{0,252}$/.test(value)) &&
  URL.canParse(`http://${inUrl(value)}`);

/** Takes an IPv6 address with or without its brackets. */
export const isLoopback = (host: string): boolean =>
  ["localhost", "::1", "[::1]"].includes(host.toLowerCase()) || (isIPv4(host) && host.startsWith("127."));

export const inUrl = (host: string): string => (isIPv6(host) ? `[${host}]` : host);

/** Where a client on this computer finds a console that listens there. */
export function urlOf({ host, port }: Pick<ConsoleSettings, "host" | "port">): string {
  const everywhere = host === "0.0.0.0" || host === "::";
  return `http://${everywhere ? DEFAULT_HOST : inUrl(host)}:${port}/`;
}

export function tokenOf({ token, tokenFile }: Pick<ConsoleSettings, "token" | "tokenFile">): string | undefined {
  if (token !== undefined && tokenFile !== undefined)
    throw new Refusal("badToken", "Both console.token and console.tokenFile are set. Keep one.");
  const found = tokenFile
    ? readUserText(tokenFile, 4096).trim()
    : (token ?? (process.env[TOKEN_VARIABLE] || undefined));
  if (found === undefined || isToken(found)) return found;
  const source = tokenFile ?? (token === undefined ? TOKEN_VARIABLE : "console.token");
  throw new Refusal("badToken", `The token in ${source} must be ${TOKEN_FORM}. Make one with "openssl rand -hex 16".`);
}

/** Throws a `Refusal` for a console that others could reach without a token. */
export function checkExposure(
  { host, allowedHosts }: ConsoleSettings,
  token: string | undefined,
  harm = "move the arm",
): void {
  const exposed = [host, ...allowedHosts].find((name) => !isLoopback(name));
  if (exposed === undefined || token !== undefined) return;
  throw new Refusal(
    "tokenNeeded",
    `Anyone who reaches the console at ${exposed} could ${harm}, so it needs a token. ` +
      `Set console.tokenFile, console.token or ${TOKEN_VARIABLE}.`,
  );
}
