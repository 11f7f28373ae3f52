import { requireAddon } from "../../core/addons.js";

/**
 * Each run's threads leave their freed pictures in malloc's arenas, which would swell a daemon by hundreds of
 * megabytes. It holds each arena's lock for milliseconds, so call it only while the arm is at rest.
 */
export function trimHeap(): Promise<void> {
  return new Promise((done) => requireAddon<{ trim(done: () => void): void }>("heap").trim(done));
}
