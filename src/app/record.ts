import { sleep } from "../core/clock.js";
import { Refusal } from "../core/errors.js";
import type { Header } from "../record/format.js";
import { Recorder } from "../record/recorder.js";
import { Writer } from "../record/write/writer.js";
import { knownPart } from "./config/stored.js";
import { RELEASE } from "./release.js";
import type { Session } from "./session.js";

/** Longer than braking and the way back from a blocked arm take. */
const REST_SECONDS = 6;

function headerOf({ config, cell, reflex, things, parts }: Session): Header {
  const { urdf, rootLink, tipLink } = reflex.description;
  return {
    release: RELEASE,
    startedAt: new Date().toISOString(),
    origin: cell.clock.now(),
    config: knownPart({ ...config, objects: things.objects, places: things.places }) as object,
    policy: parts.skill.label,
    arm: { urdf, rootLink, tipLink, jointNames: reflex.jointNames, output: reflex.output },
    cameras: cell.cameras,
    appearances: things.appearances,
  };
}

/** See `Session.record`. */
export async function startRecording(session: Session, folder: string, name?: string): Promise<Recorder | undefined> {
  const { config, cell, reflex, witnesses, log } = session;
  const settings = config.recording;
  if (!settings.enabled) return undefined;
  const warn = (text: string): void => {
    log.warn(text);
    // Not from inside the recorder's own call, which may be half way through an entry.
    queueMicrotask(() => session.tell({ type: "note", at: cell.clock.now(), text }));
  };
  const header = headerOf(session);
  const writer = await Writer.open({
    folder,
    name: name ?? header.startedAt.slice(0, 19).replaceAll(":", ""),
    header,
    settings,
    warn,
  });
  if (writer === undefined) return undefined;

  // Before the first sample nothing else reads the queue, and a tick has no command to give.
  if (reflex.body() === undefined) reflex.tick();
  // A replay starts from the reflex's memory, which is whole only at rest.
  const deadline = cell.clock.now() + REST_SECONDS;
  for (let memory = reflex.binding.memory(); cell.clock.now() < deadline; memory = reflex.binding.memory()) {
    if (memory) return new Recorder({ cell, reflex, news: session, witnesses, settings }, writer, memory);
    await sleep(cell.clock, 0.003);
  }
  await writer.discard();
  throw new Refusal("armMoving", "The arm has not come to rest from its last task. Try again when it has.");
}
