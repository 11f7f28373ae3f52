import { loadConfig } from "#pawl/app/config/load.js";
import { openChooser } from "#pawl/app/open-chooser.js";
import { Things } from "#pawl/app/things.js";
import { ColourRecogniser } from "#pawl/perception/colour-recogniser.js";
import { notingClock, openPixels } from "../pixels/fixture.js";
import { draw, squareMask, table, withSquare } from "../pixels/scenes.js";

export const COLOURS = { red: [200, 30, 30], green: [30, 170, 50], blue: [30, 60, 200], purple: [130, 40, 190] };
const SIDE = 16;

/** Squares of these colours in a row on a table, and a proposal round each. */
export function row(...colours) {
  const spots = colours.map((_, i) => [16.5 + 24 * i, 30.5]);
  const scene = colours.reduce(
    (behind, colour, i) => withSquare(behind, { at: spots[i], side: SIDE, colour: COLOURS[colour] }),
    table(1),
  );
  const image = draw(scene, { width: 24 * colours.length + 10, height: 64 });
  const proposals = spots.map(([x, y]) => ({
    box: { left: x - 7.5, top: y - 7.5, right: x + 7.5, bottom: y + 7.5 },
    mask: squareMask(image, [x, y], SIDE),
  }));
  return { frame: { ...image, camera: "scene", observedAt: 0 }, proposals };
}

/** The embedded cell's chooser under these settings. `chosen` gives the indices that it picks. */
export async function rig(t, settings = {}, vision = {}) {
  const config = loadConfig(undefined, Object.entries(settings));
  const clock = notingClock();
  const pixels = openPixels(t, clock);
  const things = new Things(config, await ColourRecogniser.appearances(config.objects));
  const news = [];
  const chooser = openChooser({ config, clock, pixels, vision, things, tell: (item) => news.push(item) });
  const chosen = async (name, { frame, proposals }) =>
    (await chooser.choose(name, frame, proposals)).map(({ index }) => index);
  return { chooser, chosen, clock, pixels, things, news };
}
