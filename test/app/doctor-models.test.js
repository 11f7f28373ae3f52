import t from "tap";
import { loadConfig } from "#pawl/app/config/load.js";
import { checkModel } from "#pawl/app/doctor/models.js";
import { chatServer, http } from "../support/chat.js";
import { pawl } from "../support/cli.js";

t.test("the doctor asks each model, and says what to do about one that cannot see", async (t) => {
  const textOnly = ({ pictures }) =>
    pictures.length > 0 ? http(400, { error: "image input is not supported" }) : "Green.";
  const { url } = await chatServer(t, textOnly);
  const { status, json } = await pawl(["doctor", "--json", "--set", `models.url=${url}`], t.testdir());
  t.equal(status, 1);
  t.match(json.checks.slice(-2), [
    { name: "models.planner", ok: true },
    { name: "models.verifier", ok: false, advice: /Name a model that sees/ },
  ]);
});

t.test("a server that drops the picture is found out", async (t) => {
  const { url } = await chatServer(t, (_, index) => ({ colour: index === 0 ? "red" : "green" }));
  const config = loadConfig(undefined, [["models.url", url]]);
  t.match(await checkModel("verifier", config), [{ ok: false, advice: /calls a green picture red/ }]);
  t.match(await checkModel("verifier", config), [{ ok: true }]);
  t.strictSame(await checkModel("verifier", loadConfig(undefined)), []);
});
