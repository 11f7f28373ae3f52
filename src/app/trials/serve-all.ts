import { presetFor } from "../config/presets.js";
import type { Config } from "../config/schema.js";
import { createLog } from "../log.js";
import { startServerForCell } from "../open-policy.js";
import type { PolicyServer } from "../policy-server.js";
import type { Entrants } from "./entrants.js";
import { serverKey } from "./play-served.js";

/** Interleaved policies need their servers all at once. `work` gets configs that name them. */
export async function withServers<T>(entrants: Entrants, work: (served: Entrants) => Promise<T>): Promise<T> {
  const servers = new Map<string, PolicyServer | undefined>();
  const serve = async (config: Config): Promise<Config> => {
    const key = serverKey(config);
    if (key === "") return config;
    if (!servers.has(key))
      servers.set(key, await startServerForCell(presetFor(config), config, createLog(config.log.level)));
    return { ...config, policy: { ...config.policy, url: servers.get(key)?.url } };
  };
  try {
    const policies = [];
    for (const { name, config } of entrants.policies) policies.push({ name, config: await serve(config) });
    return await work({ policies, reverse: entrants.reverse && (await serve(entrants.reverse)) });
  } finally {
    await Promise.all([...servers.values()].map((server) => server?.close()));
  }
}
