import type { Cell } from "../core/cell.js";
import type { Claim } from "../core/claims.js";
import type { Frame } from "../core/frames.js";
import type { News, NewsSource } from "../core/news.js";
import type { CameraGlance } from "../evidence/glance.js";
import type { LookEvent, Witnesses } from "../evidence/witnesses.js";
import type { ReflexMemory } from "../robot/reflex/addon.js";
import type { NativeReflex } from "../robot/reflex/native-reflex.js";
import type { Entry, StoredCamera } from "./format.js";
import { Tape } from "./tape.js";
import type { Parcel, RecordingSettings } from "./write/parcels.js";
import type { Writer } from "./write/writer.js";

export interface RecorderParts {
  readonly cell: Pick<Cell, "clock" | "onFrame">;
  readonly reflex: NativeReflex;
  readonly news: NewsSource;
  readonly witnesses: Pick<Witnesses, "onLook">;
  readonly settings: RecordingSettings;
}

const SEND_MS = 200;
/** A paused run may wait for hours, so once the arm has had no command for this long, previews come this seldom. */
const IDLE_SECONDS = 10;

const storedCamera = ({ camera, views, ...facts }: CameraGlance): StoredCamera => ({
  ...facts,
  camera: camera.name,
  views: views.map(({ frame, tool }) => ({
    observedAt: frame.observedAt,
    tool,
    intrinsics: frame.intrinsics,
    pose: frame.pose,
    depthMetresPerUnit: frame.depth?.metresPerUnit,
  })),
});

/** Listens to a cell and queues all that it hears for the writer. Nothing in it waits. */
export class Recorder {
  readonly file: string;
  readonly #parts: RecorderParts;
  readonly #writer: Writer;
  readonly #tape = new Tape();
  readonly #undo: (() => void)[];
  readonly #kept = new WeakSet<Frame>();
  readonly #lookOf = new WeakMap<readonly Claim[], number>();
  /** By camera, when its next preview is due. */
  readonly #previewAt = new Map<string, number>();
  /** By camera, the newest frame, if it was passed over. */
  readonly #skipped = new Map<string, Frame>();
  #sequence = 0;
  #commandedAt: number;
  #closing: Promise<void> | undefined;

  /** @param memory the reflex's, as it is at this moment. */
  constructor(parts: RecorderParts, writer: Writer, memory: ReflexMemory) {
    const { cell, reflex, news, witnesses } = parts;
    this.file = writer.file;
    this.#parts = parts;
    this.#writer = writer;
    this.#commandedAt = cell.clock.now();
    const plain = (numbers: readonly number[]) => numbers.map((n) => (Number.isFinite(n) ? n : String(n)));
    const stored = Object.fromEntries(Object.entries(memory).map(([name, numbers]) => [name, plain(numbers)]));
    this.#enter({ type: "memory", at: cell.clock.now(), memory: stored });
    const timer = setInterval(() => this.#send(), SEND_MS).unref();
    this.#undo = [
      () => clearInterval(timer),
      reflex.tap({
        turn: (now, sampled) => {
          if (reflex.command.send) this.#commandedAt = now;
          this.#room().turn(now, sampled ? reflex.sample : undefined, reflex.command);
        },
        lease: (now) => this.#room().lease(now),
        request: (at, request) => {
          const look = request.call === "judge" ? this.#lookOf.get(request.claims) : undefined;
          this.#enter({ type: "request", at, request, look });
        },
        ruling: (ruling) => this.#enter({ type: "ruling", at: cell.clock.now(), ruling }),
      }),
      news.onNews((heard) => this.#news(heard)),
      witnesses.onLook((event) => this.#look(event)),
      cell.onFrame((frame) => this.#preview(frame)),
    ];
  }

  /** Stops listening at once, and resolves when the file is complete. It never rejects. */
  close(): Promise<void> {
    if (this.#closing === undefined) {
      for (const undo of this.#undo) undo();
      this.#enter({ type: "end", at: this.#parts.cell.clock.now(), dropped: this.#writer.dropped });
      this.#closing = this.#writer.close();
    }
    return this.#closing;
  }

  /** Closes it and deletes its file: for a run that was refused before it began. */
  discard(): Promise<void> {
    return this.#writer.discard(() => this.close());
  }

  #news(news: News): void {
    if (news.type === "verdict") {
      // What a person saw is a label for it, and an idle arm's last preview may be from before they set it right.
      if (news.claims.some(({ witness }) => witness === "person"))
        for (const frame of [...this.#skipped.values()]) this.#keepPreview(frame);
      const pictures = news.pictures.map(({ before, after, tracks }) => ({
        camera: before.camera,
        beforeAt: before.observedAt,
        afterAt: after.observedAt,
        tracks,
      }));
      this.#enter({ ...news, pictures });
    } else if (news.type === "policyRequest" || news.type === "agentRequest") {
      const at = this.#parts.cell.clock.now();
      for (const picture of news.pictures) this.#offer({ kind: "policyPicture", cargo: "previews", at, ...picture });
      this.#enter({ ...news, pictures: news.pictures.map(({ key, camera }) => ({ key, camera })) });
    } else {
      this.#enter(news);
    }
  }

  #look(event: LookEvent): void {
    const { id } = event;
    const at = this.#parts.cell.clock.now();
    if ("testimony" in event) {
      const { claims } = event.testimony;
      this.#lookOf.set(claims, id);
      this.#enter({ type: "testimony", at, id, claims, lapses: event.lapses });
      return;
    }
    const { glance, strips } = event;
    const keep = (frame: Frame, cargo: "evidence" | "spares"): void => {
      if (!this.#kept.has(frame) && this.#offer({ kind: "evidence", cargo, at, frame })) this.#kept.add(frame);
    };
    for (const strip of strips)
      if (typeof strip !== "string") for (const { frame } of strip.views) keep(frame, "evidence");
    const { spareSeconds } = this.#parts.settings;
    for (const [i, { views }] of glance.cameras.entries()) {
      const strip = strips[i];
      if (typeof strip !== "object" || spareSeconds === 0) continue;
      const from = strip.before.frame.observedAt - spareSeconds;
      for (const { frame } of views) if (frame.observedAt >= from) keep(frame, "spares");
    }
    this.#enter({
      type: "look",
      at: glance.at,
      id,
      request: glance.request,
      cameras: glance.cameras.map(storedCamera),
      meanings: glance.meanings,
    });
  }

  #preview(frame: Frame): void {
    const period = 1 / this.#parts.settings.previewHz;
    const due = this.#previewAt.get(frame.camera) ?? Number.NEGATIVE_INFINITY;
    const idle = frame.observedAt > this.#commandedAt + IDLE_SECONDS;
    if (!Number.isFinite(period)) return;
    this.#skipped.set(frame.camera, frame);
    if (frame.observedAt < due - period / 4 + (idle ? IDLE_SECONDS : 0)) return;
    this.#previewAt.set(frame.camera, Math.max(due, frame.observedAt - period / 4) + period);
    this.#keepPreview(frame);
  }

  #keepPreview(frame: Frame): void {
    this.#skipped.delete(frame.camera);
    this.#offer({
      kind: "preview",
      cargo: "previews",
      at: this.#parts.cell.clock.now(),
      frame: { ...frame, depth: undefined },
    });
  }

  #room(): Tape {
    if (this.#tape.full) this.#cutTape();
    return this.#tape;
  }

  #cutTape(): void {
    const tape = this.#tape.cut();
    if (tape)
      this.#writer.offer({ kind: "tape", cargo: "entries", at: this.#tape.now, sequence: ++this.#sequence, tape });
  }

  /** What is dropped keeps its number, so that a reader sees the gap. */
  #enter(entry: Entry): void {
    this.#cutTape();
    const at = this.#parts.cell.clock.now();
    this.#writer.offer({ kind: "entry", cargo: "entries", at, sequence: ++this.#sequence, entry });
  }

  #offer(parcel: Parcel): boolean {
    this.#cutTape();
    return this.#writer.offer(parcel);
  }

  #send(): void {
    this.#cutTape();
    void this.#writer.send();
  }
}
