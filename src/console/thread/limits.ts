/** Each is far above what an operator's page or script brings. docs/console.md lists them. */
export const LIMITS = {
  clients: 32,
  /** Connections that are not yet WebSockets. Past it the oldest goes, so that the newest can bring a stop. */
  connections: 256,
  messageBytes: 16 * 1024,
  messagesPerSecond: 20,
  messageBurst: 40,
  unansweredOrders: 64,
  /** An order whose `beat` is older than this was held up on its way. */
  orderAgeSeconds: 3,
  /** A stop that follows another so closely waits this long, and any more join it. */
  stopGapSeconds: 0.05,
  /** What a client may have unread before its pictures wait, and before it is dropped. */
  pictureWindowBytes: 64 * 1024,
  backlogBytes: 1024 * 1024,
  silenceSeconds: 10,
  /** The longer side of a JPEG. */
  picturePixels: 800,
} as const;
