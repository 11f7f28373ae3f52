import { join } from "node:path";
import { type Effect, formatEffect } from "../../core/effects.js";
import type { Signals } from "../../core/news.js";
import { Random } from "../../core/random.js";
import type { VerifierSettings } from "../../evidence/verifier/settings.js";
import type { ShowingParts } from "../../evidence/verifier/showing.js";
import { verifierPair } from "../../evidence/verifier/window.js";
import { WorkerPixels } from "../../perception/pixels/index.js";
import { Recording } from "../../record/recording.js";
import { writeWhole } from "../files.js";
import type { Format } from "../format.js";
import { Truth } from "../truth-file.js";
import { Album } from "./album.js";
import { label, otherTexts } from "./labelling.js";
import { HARD_NEGATIVES, LOOK_VERSION, SOURCES, type StoredLook } from "./look.js";
import { momentsOf } from "./moments.js";
import { LOOKS, LookSet, readLooks } from "./set.js";

export interface LookSettings extends Pick<ShowingParts, "health"> {
  readonly verifier: VerifierSettings & { readonly sceneCamera: string | undefined };
  /** One step of the policy. */
  readonly stepSeconds: number;
}

export const windowShape = ({ verifier, stepSeconds }: LookSettings): string =>
  `${verifier.pairs} pairs ${(verifier.strideSteps * stepSeconds).toFixed(3)} s apart, of up to ${verifier.sizePixels} pixels`;

const bodyOf = (signals: Signals | undefined): StoredLook["body"]["after"] =>
  signals && {
    toolMetres: [...signals.tool.position],
    openingMetres: signals.openingMetres ?? undefined,
    forceNewtons: signals.forceNewtons ?? undefined,
    speedMetresPerS: signals.speedMetresPerS ?? 0,
  };

async function cut(file: string, folder: string, episode: string, settings: LookSettings): Promise<number> {
  const { verifier, stepSeconds, health } = settings;
  const recording = await Recording.open(file);
  const { cameras, appearances } = recording.header;
  const truth = new Truth(file);
  const pair = verifierPair(cameras, verifier.sceneCamera);
  const others = { truth, things: Object.keys(appearances), random: new Random(0, episode) };
  const lead = Array.from({ length: verifier.pairs - 1 }, (_, i) => (i + 1) * verifier.strideSteps * stepSeconds);
  const pixels = new WorkerPixels();
  const album = new Album({ ...verifier, health, pixels, cameras, pair, folder, path: `episodes/${episode}` });
  const looks = new Map<string, StoredLook>();
  try {
    for await (const moment of momentsOf(recording, lead.reverse())) {
      const views = await album.viewsOf(moment);
      if (views.length === 0) continue;
      // By what it shows, so that a person's answer never comes to mean another look.
      const idOf = (effect: Effect): string =>
        `${episode}/${moment.kind} ${moment.after.at.toFixed(3)} ${formatEffect(effect).slice(0, 200)}`;
      const id = idOf(moment.subgoal.effect);
      if (looks.get(id)?.of === undefined && looks.has(id)) continue;
      const shown = {
        episode,
        group: truth.group ?? episode,
        at: moment.after.at,
        moment: moment.kind,
        deed: moment.deed,
        views,
        window: await album.windowOf(moment),
        windowShape: windowShape(settings),
        body: { before: bodyOf(moment.before.signals), after: bodyOf(moment.after.signals) },
      };
      const { text, effect } = moment.subgoal;
      const claims = moment.claims.map(({ witness, stance, reason }) => ({ witness, stance, reason }));
      looks.set(id, {
        version: LOOK_VERSION,
        id,
        text,
        effect,
        ...label(moment, truth),
        ...shown,
        claims,
        verdict: moment.verdict,
      });
      for (const other of otherTexts(moment, others))
        if (!looks.has(idOf(other.effect)))
          looks.set(idOf(other.effect), {
            version: LOOK_VERSION,
            id: idOf(other.effect),
            ...other,
            of: id,
            ...shown,
            claims: [],
          });
    }
  } finally {
    await pixels.close();
  }
  writeWhole(
    join(folder, LOOKS),
    [...looks.values()].map((look) => JSON.stringify(look)),
  );
  return looks.size;
}

function* linesOf(folders: readonly string[]): Generator<string> {
  for (const folder of folders) for (const look of readLooks(join(folder, LOOKS))) yield JSON.stringify(look);
}

function countLooks(set: LookSet): Record<string, number> {
  const rows = set.looks.map((look) => ({ ...set.labelOf(look), hardNegative: look.hardNegative }));
  const count = (fits: (row: (typeof rows)[number]) => boolean): number => rows.filter(fits).length;
  return Object.fromEntries([
    ["looks", rows.length],
    ["true", count(({ isSo }) => isSo === true)],
    ["false", count(({ isSo }) => isSo === false)],
    ["unlabelled", count(({ isSo }) => isSo === undefined)],
    ...SOURCES.map((name) => [name, count(({ source }) => source === name)]),
    ...HARD_NEGATIVES.map((name) => [name, count(({ isSo, hardNegative }) => isSo === false && hardNegative === name)]),
  ]);
}

export function looksFormat(settings: LookSettings): Format {
  return {
    // A look's first pictures are previews, and a head is later shown them unpacked.
    needs: { "recording.previews": "png", "recording.previewHz": 10 },
    check: async () => {},
    cut: (recording, folder, episode) => cut(recording, folder, episode, settings),
    async assemble(out, folders) {
      writeWhole(join(out, LOOKS), linesOf(folders));
      return { dataSet: join(out, LOOKS), counts: countLooks(new LookSet(out)) };
    },
  };
}
