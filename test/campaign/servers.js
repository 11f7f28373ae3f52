// Servers on loopback that die, hang or answer late. Pawl reaches them through its own clients.
import { once } from "node:events";
import { WebSocket, WebSocketServer } from "ws";
import { chatServer } from "../support/chat.js";

/**
 * The embedded clock stands still for a server, so that load changes nothing. This lets it run while one is meant to be
 * slow. It returns the function by which the server says so, and gives the cell's seconds until it will `send`.
 */
function letTimeRun(clock, kind) {
  const job = clock.job.bind(clock);
  let holdBack = () => {};
  clock.job = async (asked, work) => {
    if (asked !== kind) return job(asked, work);
    const slow = new Promise((resolve) => {
      holdBack = resolve;
      work.then(
        () => resolve(),
        () => resolve(),
      );
    });
    const held = await job(kind, slow);
    if (held === undefined || held.seconds === Infinity) return work;
    await new Promise((resolve) => clock.after(held.seconds, resolve));
    held.send();
    return job("script", work);
  };
  return (seconds, send) => holdBack({ seconds, send });
}

/** Stands before the embedded cell's stand-in, which forgets all with each connection as a restarted server would. */
export async function policyRelay(schedule) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await once(server, "listening");
  const killAll = () => {
    for (const socket of server.clients) socket.terminate();
  };
  return {
    url: `ws://127.0.0.1:${server.address().port}`,
    attach({ clock, policyUrl }) {
      const holdBack = letTimeRun(clock, "policy");
      server.on("connection", (socket) => {
        socket.on("error", () => {});
        if (schedule.strike("policy-dies")) return socket.terminate();
        const standIn = new WebSocket(policyUrl).on("error", () => socket.terminate());
        let delay;
        socket.on("close", () => standIn.terminate());
        socket.on("message", (request) => {
          if (schedule.strike("policy-dies")) return socket.terminate();
          if (schedule.strike("policy-hangs")) return holdBack(Infinity);
          delay = schedule.strike("policy-late")?.delay;
          standIn.send(request);
        });
        standIn.on("message", (reply) => (delay ? holdBack(delay, () => socket.send(reply)) : socket.send(reply)));
      });
    },
    close() {
      killAll();
      server.close();
    },
  };
}

/** A stand-in that never sees the subgoal done, so that all that it can do is be in the way. */
export async function verifierServer(schedule) {
  const answer = { seen: "An arm over a table.", answer: "continue" };
  let holdBack;
  const server = await chatServer({ teardown() {} }, () => {
    const fault = schedule.strike("verifier-fails");
    if (fault === undefined) return answer;
    if (fault.how === "dies") return (response) => response.destroy();
    // Its deadline is by the wall clock.
    if (fault.how === "hangs") return () => {};
    return new Promise((resolve) => holdBack(fault.delay, () => resolve(answer)));
  });
  return {
    ...server,
    attach({ clock }) {
      holdBack = letTimeRun(clock, "chat");
    },
  };
}
