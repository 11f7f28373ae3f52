import { loadConfig } from "#pawl/app/config/load.js";
import { openTools } from "#pawl/app/open-tools.js";
import { Session } from "#pawl/app/session.js";

/**
 * The tools on the embedded cell, behind a stand-in for the gate that allows everything. `prepare` may change the
 * session first. `chunks` is all that was sent to the guard.
 */
export async function toolsOn(t, settings = {}, { skill, prepare } = {}) {
  const session = await Session.open(loadConfig(undefined, Object.entries(settings)), { skill });
  t.teardown(() => session.close());
  const { clock, reflex } = session.cell;
  const [intents, chunks] = [[], []];
  const gate = {
    mayHold: () => false,
    async drive(intent, { signal }, work) {
      intents.push(intent);
      return work({ epoch: await reflex.beginAttempt(), signal }).finally(() => reflex.hold());
    },
  };
  prepare?.(session);
  const { tools, lacks } = openTools(session, gate);
  reflex.tap({ request: (_, { chunk }) => chunk && chunks.push(chunk) });
  await session.start();
  const call = (name, inputs = {}, signal = new AbortController().signal) =>
    tools.get(name).run(inputs, { node: "test", signal, recovering: false, publish() {} });
  return { session, clock, reflex, gate, call, lacks, intents, chunks };
}
