import type { Clock } from "../core/clock.js";
import { Refusal } from "../core/errors.js";
import { isPlain, type PlainImage } from "../core/frames.js";
import type { Vision } from "../core/vision.js";
import type { Place } from "../models/onnx/store.js";
import { checkedBox, checkedOptions, checkedTexts } from "../models/vision/checks.js";
import { type HostSettings, ModelHost } from "../models/vision/host.js";
import { type Calls, ROLES, type Role } from "../models/vision/protocol.js";
import { certificatesIn } from "../models/wire/endpoint.js";
import { copyOf } from "../perception/pixels/checks.js";
import type { Config } from "./config/schema.js";

export function localSettings(role: Role, { name, folder }: Place, vision: Config["vision"]): HostSettings {
  const { provider, device, threads, niceness, loadSeconds } = vision;
  const source = { folder, hardware: { provider, device, threads, niceness } };
  return { label: name, source, loadSeconds, deadlineSeconds: vision[role].deadlineSeconds };
}

/** Starts nothing. Nothing for a role that the cell leaves empty. Throws a `Refusal`. */
export async function hostSettings(role: Role, { vision }: Config): Promise<HostSettings | undefined> {
  const { folder, loadSeconds } = vision;
  const { model, deadlineSeconds } = vision[role];
  const section = `vision.${role}`;
  if (role === "detector" || role === "segmenter") {
    const { url, apiKey, caFile } = vision[role];
    if (url !== undefined) {
      if (model !== undefined) throw new Refusal("badConfig", `${section} has both a model and a url. Remove one.`);
      const ca = caFile === undefined ? undefined : certificatesIn(caFile, section);
      const source = { role, endpoint: { url, apiKey, ca, section } };
      return { label: new URL(url).host, source, loadSeconds, deadlineSeconds };
    }
  }
  if (model === undefined) return undefined;
  const [{ Store }, { FAMILIES }] = await Promise.all([
    import("../models/onnx/store.js"),
    import("../models/onnx/families.js"),
  ]);
  const store = new Store(folder);
  const place = store.place(model);
  const checkRole = (family: keyof typeof FAMILIES | undefined): void => {
    if (family === undefined || FAMILIES[family].role === role) return;
    const step = `Name it in vision.${FAMILIES[family].role}.model.`;
    throw new Refusal("badModel", `${section}.model is ${place.name}, which cannot be the ${role}. ${step}`);
  };
  checkRole(place.listed?.family);
  checkRole(store.manifestOf(place).family);
  return localSettings(role, place, vision);
}

function pictureOf(image: PlainImage): PlainImage {
  const { encoding } = image;
  if (!isPlain(image)) throw new RangeError(`A ${encoding} picture must be decoded before a model sees it.`);
  return copyOf(image);
}

/** Resolves once every model is loaded. Throws a `Refusal`, with the command that gets it, for a model that is missing. */
export async function openVision(config: Config, clock: Pick<Clock, "now" | "job">): Promise<Vision> {
  const settings = new Map<Role, HostSettings | undefined>();
  for (const role of ROLES) settings.set(role, await hostSettings(role, config));
  const hosts: Pick<ModelHost<Role>, "start" | "close">[] = [];

  function open<R extends Role>(role: R) {
    const stated = settings.get(role);
    if (!stated) return undefined;
    const host = new ModelHost(role, stated);
    hosts.push(host);
    const call = (args: () => Parameters<Calls[R]>) => {
      const work = async (): Promise<unknown> => host.call(...args());
      return clock.job("vision", work()) as ReturnType<Calls[R]>;
    };
    return { label: stated.label, call };
  }

  const [embedder, matcher] = [open("embedder"), open("textMatcher")];
  const [detector, segmenter] = [open("detector"), open("segmenter")];
  const close = async (): Promise<void> => void (await Promise.all(hosts.map((host) => host.close())));
  await Promise.all(hosts.map((host) => host.start())).catch(async (error) => {
    await close();
    throw error;
  });
  return {
    embedder: embedder && { label: embedder.label, embed: (image) => embedder.call(() => [pictureOf(image)]) },
    textMatcher: matcher && {
      label: matcher.label,
      match: (image, texts) => matcher.call(() => [pictureOf(image), checkedTexts(texts)]),
    },
    detector: detector && {
      label: detector.label,
      detect: (image, options) => detector.call(() => [pictureOf(image), checkedOptions(options)]),
    },
    segmenter: segmenter && {
      label: segmenter.label,
      segment: (image, box) => segmenter.call(() => [pictureOf(image), checkedBox(box, image)]),
    },
    close,
  };
}
