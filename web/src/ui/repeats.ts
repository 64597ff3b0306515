// One gesture does one action, and only to what it was aimed at. None of this slows the keyboard or a screen reader,
// which act on the focus and not on a place. A control that is meant to be pressed in a run has `data-repeats`.

/** About as long as it takes to see a change and stop a hand that is already moving. */
const REACTION_MS = 500;
/** What comes into view this soon after a scroll was brought there by the user. */
const SCROLL_MS = 200;
const CONTROLS = "button, a[href], summary, input[type=checkbox], input[type=radio]";
const EXEMPT = "[data-repeats], [data-hold-to-talk]";
const ROWS = "main :is(li, article)";

/** Where the mouse rests, or where a finger last came down. */
let pointer: { x: number; y: number; isTouch: boolean } | null = null;
/** The control that was last known to be there. */
let aimedAt: Element | null = null;
let pressed: Element | null = null;
let scrolledAt = -Infinity;
/** Where each row stood, and each list that had one. */
const places = new WeakMap<Element, string>();
const lists = new WeakSet<Element>();

function controlUnderPointer(): Element | null {
  const control = pointer && document.elementFromPoint(pointer.x, pointer.y)?.closest(CONTROLS);
  return control && !control.closest(EXEMPT) ? control : null;
}

function aim(): void {
  aimedAt = controlUnderPointer();
}

/** Lets no click or tap reach an element until there has been time to see it. A press that has begun may end. */
export function holdOff(element: Element): void {
  if (element.contains(pressed)) return;
  // An animation needs no undoing, and no setting for reduced motion reaches it.
  element.animate({ pointerEvents: ["none", "none"] }, REACTION_MS).onfinish = aim;
}

/** Scrolling does not change it. */
function placeOf(row: HTMLElement): string {
  let [left, top] = [0, 0];
  for (let box: Element | null = row; box instanceof HTMLElement; box = box.offsetParent) {
    left += box.offsetLeft;
    top += box.offsetTop;
  }
  return `${left} ${top}`;
}

function isInSight(row: Element): boolean {
  const { top, bottom } = row.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

/** Those that have changed their place, or joined a list that was already there. */
function movedRows(): HTMLElement[] {
  const rows = [...document.querySelectorAll<HTMLElement>(ROWS)];
  const moved = rows.filter((row) => {
    const [before, now] = [places.get(row), placeOf(row)];
    places.set(row, now);
    return before === undefined ? lists.has(row.parentElement ?? row) : before !== now;
  });
  for (const row of rows) lists.add(row.parentElement ?? row);
  return moved;
}

function holdOffWhatMoved(): void {
  const [control, moved] = [controlUnderPointer(), movedRows()];
  const isNew = control !== null && control !== aimedAt;
  aimedAt = control ?? aimedAt;
  if (performance.now() - scrolledAt < SCROLL_MS) return;
  if (isNew) holdOff(control);
  // Wherever the pointer is, since a finger gives no sign of where it is about to land.
  moved.filter((row) => isInSight(row) && row.querySelector(CONTROLS)).forEach(holdOff);
}

function ignore(event: Event): void {
  if (event.target instanceof Element && event.target.closest("[data-repeats]")) return;
  event.preventDefault();
  event.stopPropagation();
}

function follow({ clientX: x, clientY: y, pointerType }: PointerEvent): void {
  pointer = { x, y, isTouch: pointerType === "touch" };
  aim();
}

function on<Name extends keyof WindowEventMap>(name: Name, listener: (event: WindowEventMap[Name]) => unknown): void {
  window.addEventListener(name, listener, { capture: true });
}

/** Guards every control against a double click, a held Enter key, and a click that was meant for what stood there. */
export function ignoreRepeats(): void {
  on("click", (event) => {
    if (event.detail > 1) ignore(event);
    // Not every browser counts taps.
    else if (event.detail === 1 && pointer?.isTouch && aimedAt) holdOff(aimedAt);
  });
  on("keydown", (event) => {
    if (event.repeat && event.key === "Enter" && event.target instanceof HTMLButtonElement) ignore(event);
  });
  on("pointermove", follow);
  on("pointerdown", (event) => {
    follow(event);
    pressed = event.target instanceof Element ? event.target : null;
  });
  on("pointerup", () => (pressed = null));
  on("pointercancel", () => (pressed = null));
  on("scroll", aim);
  for (const name of ["wheel", "touchmove"]) {
    window.addEventListener(name, () => (scrolledAt = performance.now()), { capture: true, passive: true });
  }
  new MutationObserver(holdOffWhatMoved).observe(document.body, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: ["hidden", "open"],
  });
}
