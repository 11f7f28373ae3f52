// As in native/reflex/gripper.cpp.
export const MOVED_METRES = 0.002;
export const CLEAR_METRES = 0.005;

/** Fingers that are wider than this share of their widest have not closed on anything. */
const UNTOUCHED_SHARE = 0.97;

export const millimetres = (metres: number): string => `${Math.max(1000 * metres, 0).toFixed(1)} mm`;

export const mayHold = (gapMetres: number, { maxOpeningMetres }: { readonly maxOpeningMetres: number }): boolean =>
  gapMetres < UNTOUCHED_SHARE * maxOpeningMetres;
