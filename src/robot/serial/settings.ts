/** The config's `serial` section, which documents each key. */
export type SerialSettings = object;
