import { availableParallelism } from "node:os";
import { Slots } from "../../models/chat/slots.js";
import { type Failure, type PoolSettings, playAll } from "../../trials/pool.js";
import { loadPreset, usesPolicy } from "../config/presets.js";
import type { Config } from "../config/schema.js";
import { createLog } from "../log.js";
import { commandFor, startServerForCell } from "../open-policy.js";

/** Requests with the same key can share a server that Pawl starts. The empty one needs none. */
export function serverKey(config: Config): string {
  const needed = usesPolicy(config) && commandFor(loadPreset(config.policy.preset), config);
  return needed ? JSON.stringify([config.policy.preset, config.serving]) : "";
}

/**
 * As `playAll`, with one server for all of a policy's episodes: each would otherwise load the model again. Policies
 * take turns, so that only one model need fit in memory.
 */
export async function playServed<Request extends { readonly config: Config }, Result extends object>(
  requests: readonly Request[],
  pool: Omit<PoolSettings, "turnstile">,
  onResult: (request: Request, result: Result | Failure) => void,
  needsServer: (request: Request) => boolean = () => true,
): Promise<void> {
  const keys = new Map<Config, string>();
  const groups = new Map<string, Request[]>();
  for (const request of requests) {
    const { config } = request;
    if (needsServer(request) && !keys.has(config)) keys.set(config, serverKey(config));
    const key = (needsServer(request) && keys.get(config)) || "";
    (groups.get(key) ?? groups.set(key, []).get(key))?.push(request);
  }
  const crowding = Math.ceil(pool.processes / availableParallelism());
  for (const [key, group] of groups) {
    const { config } = group[0] as Request;
    const server = key
      ? await startServerForCell(loadPreset(config.policy.preset), config, createLog(config.log.level))
      : undefined;
    const served = group.map((request) => {
      const { policy, embedded } = request.config;
      // Work that only waits for a core must not be taken for hung.
      const patient = { ...embedded, hangSeconds: crowding * embedded.hangSeconds };
      const found = { ...policy, url: policy.url ?? server?.url };
      return { ...request, config: { ...request.config, policy: found, embedded: patient } };
    });
    const turnstile = new Slots(config.agent.maxConcurrentRequests);
    await playAll<Request, Result>(served, { ...pool, turnstile }, onResult).finally(() => server?.close());
  }
}
