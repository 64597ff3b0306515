/** Further than a resting thumb drifts. */
const CANCEL_DISTANCE_PX = 72;
const RAISE_DISTANCE_PX = 28;
/** The list ends here above the button, which leaves room for the hint. */
export const LIST_LIFT_PX = 80;
export const ROW_PX = 48;
/** As many as a thumb reaches. */
const MOST_ROWS = 6;
/** An option, between the ways to those on either side. */
const FEWEST_ROWS = 3;

export type Point = { x: number; y: number };
/** Where the thumb came down, and the list above it. With nothing to choose from, `rows` is 0. */
export type Layout = { start: Point; buttonTop: number; rows: number };
/** `rising` is on the way to the list, and sends as `send` does. Row 0 is the one nearest to the thumb. */
export type Aim = "send" | "rising" | "cancel" | { row: number };
/** An option, or the way to the `hidden` ones beyond it. */
export type Slot = { option: number } | { step: 1 | -1; hidden: number };

export function rowsFor(options: number, buttonTop: number): number {
  const fitting = Math.floor((buttonTop - LIST_LIFT_PX) / ROW_PX);
  return Math.min(options, MOST_ROWS, Math.max(fitting, FEWEST_ROWS));
}

/** What letting go at this point would do. */
export function aimAt({ start, buttonTop, rows }: Layout, { x, y }: Point): Aim {
  const [sideways, up] = [Math.abs(x - start.x), start.y - y];
  if (rows === 0) return Math.hypot(sideways, up) > CANCEL_DISTANCE_PX ? "cancel" : "send";
  // A thumb rises in an arc and overshoots, and neither may cost what was said.
  const intoList = buttonTop - LIST_LIFT_PX - y;
  if (intoList >= 0) return { row: Math.min(Math.floor(intoList / ROW_PX), rows - 1) };
  if (sideways > Math.max(CANCEL_DISTANCE_PX, up) || -up > CANCEL_DISTANCE_PX) return "cancel";
  return up > RAISE_DISTANCE_PX ? "rising" : "send";
}

/** What each row holds, from the bottom up, once the list has moved on by `passed` options. */
export function slotsOf(options: number, rows: number, passed: number): Slot[] {
  const beyond = options - rows - passed;
  return Array.from({ length: rows }, (_, row): Slot => {
    if (row === 0 && passed > 0) return { step: -1, hidden: passed + 1 };
    if (row === rows - 1 && beyond > 0) return { step: 1, hidden: beyond + 1 };
    return { option: passed + row };
  });
}
