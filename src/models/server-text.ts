import querystring from "node:querystring";

const MAX_CHARACTERS = 300;
/** Hiding a shorter value, such as `1`, would only garble the text. */
const MIN_SECRET_CHARACTERS = 4;

/** All that a server could echo of its key and its URL's credentials. */
export function secretsOf({ url, apiKey }: { readonly url: string; readonly apiKey?: string | undefined }): string[] {
  const { username, password, search, searchParams } = new URL(url);
  const login = [username, password].map((part) => querystring.unescape(part));
  const basic = username || password ? [Buffer.from(login.join(":")).toString("base64")] : [];
  const ofUrl = [search.slice(1), ...searchParams.values(), username, password, ...login, ...basic];
  return [...(apiKey ? [apiKey] : []), ...ofUrl.filter(({ length }) => length >= MIN_SECRET_CHARACTERS)];
}

/** A server's words, fit for a terminal and a log: one short line without the secrets. A traceback's end says most. */
export function serverText(text: string, secrets: readonly string[]): string {
  const line = secrets
    .toSorted((a, b) => b.length - a.length)
    .reduce((hidden, secret) => hidden.replaceAll(secret, "[hidden]"), text)
    .trimEnd()
    .slice(-4 * MAX_CHARACTERS)
    .replace(/[\p{C}\s]+/gu, " ")
    .trim();
  return line.length > MAX_CHARACTERS ? `…${line.slice(-MAX_CHARACTERS)}` : line;
}
