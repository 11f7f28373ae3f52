import t from "tap";
import { loadConfig } from "#pawl/app/config/load.js";
import { Session } from "#pawl/app/session.js";

t.test("a move that is told to stop on contact does not press on", async (t) => {
  // The guard is told of a lower table than there is, so that the fingertips meet the real one.
  const lower = { "workspace.tableHeightMetres": -0.05, "workspace.minMetres": [-0.25, -0.5, -0.1] };
  const session = await Session.open(loadConfig(undefined, Object.entries({ ...lower, "recovery.speedShare": 0.1 })));
  t.teardown(() => session.close());
  const { reflex } = session.cell;
  const events = [];
  reflex.onEvent((event) => events.push(event.trigger ?? event.fault.code));
  await session.start();
  const epoch = await reflex.plan([]);
  const { position, rotation } = reflex.body().tool;
  const pose = { position: [position[0], position[1], -0.035], rotation };
  const contactAt = new Promise((resolve) => reflex.onEvent(({ trigger, at }) => trigger === "contact" && resolve(at)));

  t.notOk(await session.parts.mover.toPose(pose, { epoch, stopOn: ["contact"] }));
  t.ok(events.includes("contact"));
  t.ok(session.cell.clock.now() - (await contactAt) < 0.3, "it is at rest soon after");
  t.equal(reflex.stop(), undefined);
});
