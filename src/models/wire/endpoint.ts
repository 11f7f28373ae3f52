import { X509Certificate } from "node:crypto";
import { Refusal } from "../../core/errors.js";
import { readUserText } from "../../core/files.js";
import type { Protocol } from "../preset.js";

const MAX_CA_BYTES = 2 ** 20;

/** The plain scheme, then the one with TLS. */
export const SCHEMES = {
  openpi: ["ws", "wss"],
  openvla: ["http", "https"],
  gr00t: ["tcp"],
  "vla-eval": ["ws", "wss"],
} as const satisfies Record<Protocol, readonly string[]>;

export interface EndpointSettings {
  readonly url: string;
  readonly apiKey?: string | undefined;
  /** Certificates that are trusted in place of the usual authorities. */
  readonly caFile?: string | undefined;
}

export interface Endpoint extends Omit<EndpointSettings, "caFile"> {
  readonly ca: string | undefined;
  /** The config's section that names it, for advice. Without this, `policy`. */
  readonly section?: string;
}

export function isServerUrl(text: string, schemes: readonly string[] = Object.values(SCHEMES).flat()): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, hash, port } = new URL(text);
  return schemes.includes(protocol.slice(0, -1)) && hash === "" && (protocol !== "tcp:" || port !== "");
}

/** Whether it can travel in an HTTP header. */
export const isApiKey = (text: string): boolean => /^[!-~]{1,2000}$/.test(text);

/** TLS passes over a file that holds no certificate, and would then blame the server. */
export function certificatesIn(file: string, section = "policy"): string {
  const text = readUserText(file, MAX_CA_BYTES);
  try {
    new X509Certificate(text);
    return text;
  } catch {
    throw new Refusal("badCaFile", `${file} holds no certificate. Set ${section}.caFile to one in PEM form.`);
  }
}

/** Throws a `Refusal`, which shows neither the URL nor the key. */
export function endpointOf(protocol: Protocol, { url, apiKey, caFile }: EndpointSettings): Endpoint {
  if (!isServerUrl(url, SCHEMES[protocol])) {
    const example = `${SCHEMES[protocol][0]}://localhost:8000`;
    const message = `The policy's URL does not suit its preset's protocol, ${protocol}. Write it like ${example}.`;
    throw new Refusal("badPolicyUrl", message);
  }
  if (apiKey !== undefined && !isApiKey(apiKey)) {
    throw new Refusal("badApiKey", "The policy's API key has a space or a character outside ASCII. Copy it again.");
  }
  return { url, apiKey, ca: caFile === undefined ? undefined : certificatesIn(caFile) };
}
