// Groups the graph's image topics into cameras.
import { posix } from "node:path";
import type { StaticFrames } from "../../robot/ros/camera-tf.js";
import type { Graph } from "../../robot/ros/node.js";
import { type Hearing, IMAGES, publishedTopics } from "../survey/listen.js";
import { type Draft, noted } from "./draft.js";

const DEPTH = /depth/i;
const UNWANTED = /infra|\/ir\/|mono|debug/i;
const ON_HAND = /wrist|hand|gripper|eef/i;

const cameraOf = (topic: string): string => posix.dirname(topic.replace(/\/compressed(Depth)?$/, ""));

/** One topic for each stream: raw before compressed, and rectified before not. */
export function imageTopics(graph: Graph): string[] {
  const rank = (topic: string): number => 2 * Number(/\/compressed/.test(topic)) + Number(!topic.includes("rect"));
  const topics = publishedTopics(graph, IMAGES).filter((topic) => !UNWANTED.test(topic));
  const usable = topics.filter((topic) => DEPTH.test(cameraOf(topic)) || !topic.endsWith("/compressedDepth"));
  const worstFirst = usable.toSorted((a, b) => rank(b) - rank(a));
  return [...new Map(worstFirst.map((topic) => [cameraOf(topic), topic])).values()].sort();
}

export function camerasOf(graph: Graph, heard: ReadonlyMap<string, Hearing>, frames: StaticFrames): Draft {
  const infos = publishedTopics(graph, ["sensor_msgs/msg/CameraInfo"]);
  const cameras: Record<string, Draft> = {};
  for (const [imageTopic, { frameId }] of heard) {
    if (DEPTH.test(imageTopic)) continue;
    const known = (["scene", "wrist"] as const).find((mount) => typeof frames.find(frameId, mount) !== "string");
    const mount = known ?? (ON_HAND.test(imageTopic + frameId) ? "wrist" : "scene");
    const count = Object.keys(cameras).filter((name) => name.startsWith(mount)).length;
    const depthTopic = [...heard].find(
      ([topic, other]) => DEPTH.test(topic) && frameId && other.frameId === frameId,
    )?.[0];
    const reliable = [imageTopic, depthTopic ?? imageTopic].every((topic) =>
      graph.publishers(topic).every(({ reliable }) => reliable),
    );
    const guessed = "A guess from its name: scene or wrist. It is not in tf, so run `pawl calibrate camera`.";
    cameras[count === 0 ? mount : `${mount}${count + 1}`] = {
      mount: noted(mount, known ? "By tf." : guessed),
      imageTopic,
      infoTopic: infos.find((topic) => cameraOf(topic) === cameraOf(imageTopic)),
      depthTopic,
      tfFrame: known ? frameId : undefined,
      reliability: reliable ? undefined : "bestEffort",
    };
  }
  return cameras;
}
