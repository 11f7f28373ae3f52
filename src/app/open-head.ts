import type { Clock } from "../core/clock.js";
import type { EffectKind } from "../core/effects.js";
import { Refusal } from "../core/errors.js";
import type { Camera } from "../core/frames.js";
import type { Head, Reading } from "../core/head.js";
import { type Card, checkEncoder, encoderOf, mayKnow, readCard } from "../models/head/card.js";
import { Store } from "../models/onnx/store.js";
import { type HostSettings, ModelHost } from "../models/vision/host.js";
import type { EncoderFolders } from "../models/vision/protocol.js";
import { CAMERAS } from "../sim/cameras.js";
import type { Config } from "./config/schema.js";

/** Only a worker that hangs takes this long. A look gives up far sooner. */
const HUNG_SECONDS = 120;
/** Preparing is of use only while it keeps ahead of the looks. */
const MAX_PREPARING = 3;
const FAMILIES = { image: "dinov2", text: "siglip" } as const;

type Mounted = Pick<Camera, "name" | "mount">;

export interface Encoders {
  readonly folders: EncoderFolders;
  readonly identities: Card["encoders"];
}

/** Starts nothing. Throws a `Refusal`, with the command that gets it, for one that is missing. */
export function findEncoders({ head, vision }: Config): Encoders {
  const store = new Store(vision.folder);
  const find = (part: keyof typeof FAMILIES) => {
    const place = store.place(head[`${part}Encoder`]);
    const identity = encoderOf(place.name, store.manifestOf(place));
    if (identity.family === FAMILIES[part]) return { folder: place.folder, identity };
    throw new Refusal(
      "wrongEncoder",
      `head.${part}Encoder is ${place.name}. Name a model of the family ${FAMILIES[part]}.`,
    );
  };
  const [image, text] = [find("image"), find("text")];
  return {
    folders: { image: image.folder, text: text.folder },
    identities: { image: image.identity, text: text.identity },
  };
}

/** For the encoders alone, or with a head's folder for that head. */
export function headHosting({ vision }: Config, encoders: EncoderFolders, head?: string): HostSettings {
  const { provider, device, threads, niceness, loadSeconds } = vision;
  const source = { encoders, head, hardware: { provider, device, threads, niceness } };
  const advice = "Raise vision.threads, or use a GPU.";
  return { label: head ?? "DINOv2 and SigLIP", source, loadSeconds, deadlineSeconds: HUNG_SECONDS, advice };
}

/** A driver brings its own, so they are known only once it is open. */
function statedCameras({ cell, cameras }: Config): readonly Mounted[] | undefined {
  if (cell.kind === "driver") return undefined;
  return cell.kind === "embedded" ? CAMERAS : Object.entries(cameras).map(([name, { mount }]) => ({ name, mount }));
}

/** Starts nothing. Throws a `Refusal` for a head that is not for this Pawl, these encoders or these cameras. */
export function findHead(
  config: Config,
  cameras = statedCameras(config),
): { card: Card; hosting: HostSettings } | undefined {
  const { model } = config.head;
  if (model === undefined) return undefined;
  const card = readCard(model);
  const { folders, identities } = findEncoders(config);
  for (const part of ["image", "text"] as const) checkEncoder(card, part, identities[part]);
  for (const { name, mount } of card.cameras) {
    if (cameras === undefined || cameras.some((camera) => camera.name === name && camera.mount === mount)) continue;
    const lack = `The head was trained with a ${mount} camera ${JSON.stringify(name)}, which this cell lacks.`;
    throw new Refusal("cameraMissing", `${lack} Train one on this cell's looks.`);
  }
  return { card, hosting: headHosting(config, folders, model) };
}

export const confirmedByHead = ({ head }: Config, { effects }: Card): EffectKind[] =>
  head.confirms.filter((kind) => effects[kind]?.confirmAbove !== undefined);

/** Resolves once it is loaded; with nothing for a cell that names none. Throws a `Refusal`. */
export async function openHead(
  config: Config,
  clock: Pick<Clock, "job">,
  cameras?: readonly Camera[],
): Promise<Head | undefined> {
  const found = findHead(config, cameras);
  if (found === undefined) return undefined;
  const host = new ModelHost("head", found.hosting);
  await host.start();
  let preparing = 0;
  return {
    ...found.card,
    mayKnow: mayKnow(found.card),
    prepare(pictures, effects) {
      if (preparing >= MAX_PREPARING || pictures.length + effects.length === 0) return;
      preparing += 1;
      const done = (): void => {
        preparing -= 1;
      };
      // What fails here fails again in the look, which reports it.
      host.call(pictures, effects, "prepare").then(done, done);
    },
    read: (pictures, effect) => clock.job("vision", host.call(pictures, [effect], "read") as Promise<Reading>),
    close: () => host.close(),
  };
}
