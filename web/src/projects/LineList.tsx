import { Plus, X } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";
import { useRef } from "react";
import { t } from "../strings";

/** A list, and the line that is being typed under it. */
export type Lines<Item> = { items: Item[]; typed: string };

/** A line that was typed but not yet added counts too. */
export function allOf<Item>({ items, typed }: Lines<Item>, parse: (line: string) => Item): Item[] {
  return typed.trim() === "" ? items : [...items, parse(typed.trim())];
}

type Props<Item> = {
  words: { title: string; hint: string; add: string };
  lines: Lines<Item>;
  change: (lines: Lines<Item>) => void;
  parse: (line: string) => Item;
  show: (item: Item) => string;
};

export function LineList<Item>({ words, lines, change, parse, show }: Props<Item>): ReactNode {
  const group = useRef<HTMLFieldSetElement>(null);
  const add = (): void => change({ items: allOf(lines, parse), typed: "" });
  const remove = (index: number): void => {
    change({ ...lines, items: lines.items.toSpliced(index, 1) });
    group.current?.focus();
  };
  const addOnEnter = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || event.nativeEvent.isComposing) return;
    // Otherwise Enter would accept the whole project.
    event.preventDefault();
    add();
  };
  return (
    <fieldset className="terms" ref={group} tabIndex={-1}>
      <legend>
        {words.title} <span className="muted small">{words.hint}</span>
      </legend>
      <ul>
        {lines.items.map(show).map((line, index) => (
          <li key={`${index} ${line}`}>
            <code>{line}</code>
            <button
              type="button"
              className="quiet icon-only"
              aria-label={t.projects.remove(line)}
              onClick={() => remove(index)}
            >
              <X />
            </button>
          </li>
        ))}
      </ul>
      <div className="inline-form">
        <input
          aria-label={words.add}
          placeholder={words.add}
          autoCapitalize="none"
          autoCorrect="off"
          spellCheck={false}
          value={lines.typed}
          onChange={({ target }) => change({ ...lines, typed: target.value })}
          onKeyDown={addOnEnter}
        />
        <button
          type="button"
          className="icon-only"
          aria-label={t.projects.addTo(words.title)}
          disabled={lines.typed.trim() === ""}
          onClick={add}
        >
          <Plus />
        </button>
      </div>
    </fieldset>
  );
}
