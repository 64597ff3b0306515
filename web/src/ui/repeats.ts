/**
 * One gesture does one action. The second half of a double click would land on whatever took the place of the first
 * control, such as the next row or the next card, and so would a held Enter key. A control that is meant to be pressed
 * in a run has `data-repeats`.
 */
export function ignoreRepeats(): void {
  const ignore = (event: Event): void => {
    if (event.target instanceof Element && event.target.closest("[data-repeats]")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  window.addEventListener("click", (event) => event.detail > 1 && ignore(event), { capture: true });
  window.addEventListener(
    "keydown",
    (event) => event.repeat && event.key === "Enter" && event.target instanceof HTMLButtonElement && ignore(event),
    { capture: true },
  );
}
