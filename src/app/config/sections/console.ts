import { DEFAULT_HOST, DEFAULT_PORT, isHostName, isToken, TOKEN_FORM } from "../../../console/settings.js";
import { boolean, integer, Leaf, optional, path } from "../fields.js";

export const consoleSection = {
  enabled: boolean({ doc: "Whether `pawl daemon` serves the console. `pawl run` needs `--console`.", default: true }),
  host: new Leaf<string>({
    doc: "The address to listen on. Any but loopback needs a token.",
    default: DEFAULT_HOST,
    expects: "an IP address or a host name",
    accepts: isHostName,
  }),
  port: integer({ doc: "0 takes a free one.", default: DEFAULT_PORT, min: 0, max: 65535 }),
  token: optional(
    new Leaf<string>({
      doc: "What every client must then show. Without this key or `tokenFile`, it is read from `PAWL_CONSOLE_TOKEN`.",
      expects: TOKEN_FORM,
      accepts: isToken,
      sensitive: true,
    }),
  ),
  tokenFile: optional(path({ doc: "A file that holds only the token." })),
  allowedHosts: new Leaf<readonly string[]>({
    doc: "More names under which clients may reach the console, such as `arm.local`. They need a token.",
    default: [],
    expects: "a list of host names without ports",
    accepts: (value) => Array.isArray(value) && value.length <= 64 && value.every(isHostName),
  }),
};
