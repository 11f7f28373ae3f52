import { readFileSync } from "node:fs";
import sharp from "sharp";
import t from "tap";
import { distance, norm, turnBetween } from "#pawl/core/geometry.js";
import { MARKER_DOTS } from "#pawl/core/marker.js";
import { findMarker } from "#pawl/perception/calibration/find-marker.js";
import { CAMERAS } from "#pawl/sim/cameras.js";
import { pawl } from "../support/cli.js";
import { LONG } from "../support/long.js";

const QUICK = ["--set=recovery.speedShare=0.6", "--set=embedded.depth=false", "--json"];

for (const { name, pose } of CAMERAS) {
  t.test(`the embedded ${name} camera is found within 5 mm and 1°`, name === "scene" ? {} : LONG, async (t) => {
    const { status, json } = await pawl(["calibrate", "camera", name, "--seed=3000", ...QUICK]);
    const metres = distance(json.positionMetres, pose.position);
    const degrees = (norm(turnBetween(json.rotation, pose.rotation)) * 180) / Math.PI;
    t.ok(status === 0 && metres < 0.005 && degrees < 1, `${metres} m and ${degrees}° off`);
  });
}

t.test("with no marker in view, nothing moves", async (t) => {
  const { status, json, stderr } = await pawl(["calibrate", "camera", "wrist", "--set=embedded.marker=hand", ...QUICK]);
  t.same([status, json.error.code], [2, "noMarker"]);
  t.notMatch(stderr, /view 2/);
});

t.test("the printed page is found at any turn, and not in a mirror, in part or twice", async (t) => {
  const page = readFileSync((await pawl(["calibrate", "marker", "--json", "--out", t.testdir()])).json.file);
  const printed = await sharp(page).resize(220, 220).png().toBuffer();
  const find = async (picture) => {
    const { data, info } = await picture.flatten().raw().toBuffer({ resolveWithObject: true });
    return { dots: findMarker(data, info), centre: (info.width - 1) / 2 };
  };
  for (const degrees of [0, 90, 180, 233]) {
    const { dots, centre } = await find(sharp(printed).rotate(degrees).linear(0.3, 10));
    const [cos, sin] = [Math.cos, Math.sin].map((of) => 200 * of((degrees * Math.PI) / 180));
    const gaps = MARKER_DOTS.map(([x, y], i) =>
      Math.hypot(centre + x * cos - y * sin - dots[i][0], centre + x * sin + y * cos - dots[i][1]),
    );
    // sharp turns a picture about a point up to a pixel from its centre.
    t.ok(Math.max(...gaps) < 2, `${Math.max(...gaps)} pixels off at ${degrees}°`);
  }
  t.notOk((await find(sharp(printed).flop())).dots);
  t.notOk((await find(sharp(printed).extract({ left: 0, top: 0, width: 170, height: 220 }))).dots);
  t.notOk((await find(sharp(printed).extend({ right: 220, extendWith: "repeat" }))).dots);
});
