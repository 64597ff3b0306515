import { useEffect, useEffectEvent, useRef, type ReactNode } from "react";
import { t } from "../strings";

/** Each action of the page with its key. Space and Esc belong to the call. */
const KEYS = {
  nextFile: "j",
  previousFile: "k",
  nextChange: "n",
  previousChange: "p",
  comment: "c",
  viewed: "v",
  fold: "x",
  filter: "f",
  sideBySide: "s",
  since: "r",
  help: "?",
} as const;

export type KeyAction = keyof typeof KEYS;
const ACTIONS = Object.keys(KEYS) as KeyAction[];

/** Where a letter is text, or is meant for something else than the diff. */
const TAKES_KEYS = "input:not([type=checkbox]), textarea, select, [contenteditable], dialog, .tray";

export function useKeys(actions: Record<KeyAction, () => void>): void {
  const pressed = useEffectEvent((event: KeyboardEvent): void => {
    const { key, target, ctrlKey, metaKey, altKey, isComposing, repeat } = event;
    const action = ACTIONS.find((action) => KEYS[action] === key);
    if (!action || ctrlKey || metaKey || altKey || isComposing) return;
    if (target instanceof Element && target.closest(TAKES_KEYS)) return;
    event.preventDefault();
    // A held key may run through the files, but must not mark them all.
    if (!repeat || /^(next|previous)/.test(action)) actions[action]();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => pressed(event);
    window.addEventListener("keydown", listener);
    return () => window.removeEventListener("keydown", listener);
  }, []);
}

export function KeyList({ close }: { close: () => void }): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    if (!dialog.current?.open) dialog.current?.showModal();
  }, []);
  const rows = [
    ...ACTIONS.map((action) => [KEYS[action], t.diff.keys[action]]),
    ["↑ ↓", t.diff.keys.lines],
    ["Ctrl+Enter", t.diff.keys.save],
  ];
  return (
    <dialog ref={dialog} className="panel padded" aria-label={t.diff.keys.title} onClose={close}>
      <div className="stack">
        <div className="row">
          <h2 className="grow">{t.diff.keys.title}</h2>
          <button className="compact" onClick={() => dialog.current?.close()}>
            {t.common.close}
          </button>
        </div>
        <dl className="key-list">
          {rows.map(([key, meaning]) => (
            <div key={key}>
              <dt>
                <kbd>{key}</kbd>
              </dt>
              <dd>{meaning}</dd>
            </div>
          ))}
        </dl>
      </div>
    </dialog>
  );
}
