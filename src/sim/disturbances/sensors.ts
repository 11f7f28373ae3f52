import { FRAME_SECONDS } from "../cameras.js";
import { BIN_NAME } from "../fixtures.js";
import { type Stage, type Story, until, wait } from "./stage.js";

/** Waits for the hand to come down to the first grasp or to the first release, and then a little longer. */
function* graspOrRelease(stage: Stage): Story {
  const { world, random } = stage;
  const height = () => world.tool().position[2];
  if (random.next() < 0.5) {
    yield* until(() => world.closing() || height() < 0.04);
  } else {
    yield* until(() => world.closing() && height() > 0.115);
    yield* until(() => !world.closing() || height() < 0.08);
  }
  yield* wait(stage, random.between(0, 0.8));
}

/** Waits for the hand to come down, to any of a drawer task's four jobs or else to its first, and then for up to a stroke's time. */
function* duringWork(stage: Stage): Story {
  const { world, random } = stage;
  const low = () => world.tool().position[2] < 0.07;
  for (let passed = world.drawer() ? random.pick([0, 1, 2, 3]) : 0; passed > 0; passed--) {
    yield* until(low);
    yield* until(() => world.tool().position[2] > 0.085);
  }
  yield* until(low);
  yield* wait(stage, random.between(0, 2.2));
}

const badMoment = (stage: Stage): Story => (stage.world.fixture.name === BIN_NAME ? graspOrRelease : duringWork)(stage);

/** Something drifts in front of one lens, or both. */
export function* occlude(stage: Stage): Story {
  const { random, cameras } = stage;
  const blocked = random.pick([cameras, ...cameras.map((camera) => [camera])]);
  const grey = random.between(0.1, 0.6);
  const seconds = random.between(1, 3);
  yield* badMoment(stage);
  for (let elapsed = 0; elapsed < seconds; elapsed += FRAME_SECONDS) {
    for (const camera of blocked) camera.blocker = { grey, shiftMetres: 0.002 * elapsed };
    yield* wait(stage, FRAME_SECONDS);
    stage.tookEffect();
  }
  for (const camera of blocked) camera.blocker = undefined;
}

export function* freezeCamera(stage: Stage): Story {
  const { random, cameras, freeze } = stage;
  const camera = random.pick(cameras);
  const seconds = random.between(freeze.minSeconds, freeze.maxSeconds);
  yield* badMoment(stage);
  camera.frozen = true;
  yield* wait(stage, FRAME_SECONDS);
  stage.tookEffect();
  if (!freeze.thaws) return;
  yield* wait(stage, seconds - FRAME_SECONDS);
  camera.frozen = false;
}
