import type { CellStatus } from "../../core/operator.js";
import { type Hello, type Pulse, STALE_SECONDS } from "../protocol.js";
import { Buttons } from "./buttons.js";
import { Cameras } from "./cameras.js";
import { Connection, type Link } from "./connection.js";
import { byId, write } from "./dom.js";
import { Evidence } from "./evidence.js";
import { addNews, ageFeeds, resetFeeds } from "./feeds.js";
import { Naming } from "./naming.js";
import { Plots } from "./plots.js";
import { PolicyView } from "./policy.js";
import { showHeadline, showStatus } from "./status.js";
import { askForToken, onSignIn } from "./token.js";
import { WorkflowView } from "./workflow.js";

const REDRAW_MS = 190;

let link: Link = { link: "down", why: "" };
let status: CellStatus | undefined;
let drawnAt = 0;

const connection = new Connection({
  link(next) {
    link = next;
    askForToken(next.link === "locked");
    refresh();
  },
  message(message) {
    if (message.type === "hello") greet(message);
    else if (message.type === "pulse") pulse(message);
    else if (message.type === "status") become(message.status);
    else if (message.type === "workflow") workflow.set(message.workflow);
    else if (message.type === "news") {
      addNews(message.news);
      if (message.news.type === "verdict") evidence.set(message.news);
    }
  },
  picture(header, file) {
    if (header.role === "live") cameras.show(header, file);
    else if (header.role === "policy") policy.show(header, file);
    else evidence.show(header, file);
  },
});
// First, so that Stop works whatever else fails.
const buttons = new Buttons(connection);
const naming = new Naming(connection);
const cameras = new Cameras();
const policy = new PolicyView();
const evidence = new Evidence();
const plots = new Plots();
const workflow = new WorkflowView();

function refresh(): void {
  const current = link.link === "live" ? status : undefined;
  showHeadline(link, current);
  buttons.update(current);
  naming.update(current);
  if (current === undefined) write(byId("alarm"), "");
}

function become(next: CellStatus): void {
  status = next;
  showStatus(next);
  if (link.link === "live") refresh();
}

/** It may be another daemon now, so nothing is kept. */
function greet(hello: Hello): void {
  cameras.reset(hello.cameras);
  naming.reset(cameras.pictures);
  policy.reset(hello.policy);
  evidence.set(hello.verdict);
  workflow.set(hello.workflow);
  resetFeeds(hello);
  plots.clear();
  plots.add(hello);
  become(hello.status);
}

function pulse(message: Pulse): void {
  const { at, ages } = message;
  plots.add(message);
  policy.update(message.policy, at);
  if (message.path) workflow.mark(message.path);
  if (document.hidden || performance.now() - drawnAt < REDRAW_MS) return;
  drawnAt = performance.now();
  const stale = [
    ...((ages.joints ?? Number.POSITIVE_INFINITY) > STALE_SECONDS ? ["joints"] : []),
    ...cameras.age(ages).map((name) => `camera ${name}`),
  ];
  write(byId("alarm"), stale.length > 0 ? `Not live: ${stale.join(", ")}` : "");
  plots.draw(at);
  evidence.age(at);
  ageFeeds(at);
}

onSignIn(() => void connection.connect());
write(byId("summary"), "");
void connection.connect();
