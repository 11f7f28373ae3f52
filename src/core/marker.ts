// The calibration marker: black dots on a white field in a black frame. Lengths are in shares of its outer width,
// from its centre, with x to the right and y down as it is read.

export const MARKER_DOT_RADIUS = 0.055;
export const MARKER_FIELD_WIDTH = 0.88;

const LINES = [-0.3, -0.1, 0.1, 0.3] as const;

/** A grid of four by four. One is left out of the top row, which shows the way up. */
export const MARKER_DOTS: readonly (readonly [x: number, y: number])[] = LINES.flatMap((y) =>
  LINES.map((x) => [x, y] as const),
).filter((_, index) => index !== 1);

/** The outermost dots, clockwise from the top left. */
export const MARKER_CORNERS = [
  [LINES[0], LINES[0]],
  [LINES[3], LINES[0]],
  [LINES[3], LINES[3]],
  [LINES[0], LINES[3]],
] as const;
