import { BagFile, type BagMessage, type Topic } from "./bag-file.js";
import { filesOf } from "./find-bags.js";

/** A rosbag2 bag. Only one of its files is open at a time. */
export class Bag {
  static async open(path: string): Promise<Bag> {
    const files = filesOf(path);
    const topics = new Map<string, Topic>();
    let damage: string | undefined;
    for (const name of files) {
      const file = await BagFile.open(name);
      await file.close();
      for (const [topic, kind] of file.topics) topics.set(topic, kind);
      damage ??= file.damage;
    }
    return new Bag(files, topics, damage);
  }

  private constructor(
    private readonly files: readonly string[],
    readonly topics: ReadonlyMap<string, Topic>,
    /** What is known to be wrong before any message is read. */
    readonly damage: string | undefined,
  ) {}

  /** `onDamage` hears of each file that ends early; the next is read all the same. */
  async *messages(
    topics: Iterable<string>,
    onDamage?: (path: string, why: string) => void,
  ): AsyncGenerator<BagMessage> {
    const wanted = new Set(topics);
    for (const path of this.files) {
      const file = await BagFile.open(path);
      try {
        yield* file.messages(wanted);
      } finally {
        await file.close();
      }
      if (file.damage !== undefined) onDamage?.(path, file.damage);
    }
  }
}
