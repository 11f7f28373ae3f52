const MAX_CHARACTERS = 300;

/** A server's words, fit for a terminal and a log: one short line without the secret. A traceback's end says most. */
export function serverText(text: string, secret: string | undefined): string {
  const hidden = secret ? text.replaceAll(secret, "[hidden]") : text;
  const line = hidden
    .trimEnd()
    .slice(-4 * MAX_CHARACTERS)
    .replace(/[\p{C}\s]+/gu, " ")
    .trim();
  return line.length > MAX_CHARACTERS ? `…${line.slice(-MAX_CHARACTERS)}` : line;
}
