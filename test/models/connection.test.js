import t from "tap";
import { Connection } from "#pawl/models/wire/connection.js";

/** Its server's two messages arrive in one read. */
class Doubled extends Connection {
  send() {
    this.receive(Buffer.from("first"));
    this.receive(Buffer.from("second"));
  }
  close() {}
}

const answered = async () => {
  const connection = new Doubled({ url: "ws://127.0.0.1:1" });
  await connection.next(Buffer.from("request"));
  return connection;
};

t.test("a stray message ends the connection", async (t) => {
  const connection = await answered();
  connection.fail("policyUnreachable", "closed the connection");
  await t.rejects(connection.next(), { code: "policyInvalid", message: /nothing asked for/ });
});

t.test("the server's error is told, though a stray message came before it was read", async (t) => {
  const connection = await answered();
  t.match(connection.fail("policyFailed", "reported an error", "no episode"), { message: /no episode/ });
  await t.rejects(connection.next(), { code: "policyFailed", message: /no episode/ });
});
