import { Pencil, Plus, X } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";
import { useRef, useState } from "react";
import { AS_TYPED } from "../models/ModelField";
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
  const [editing, setEditing] = useState<{ index: number; line: string } | null>(null);
  const add = (): void => change({ items: allOf(lines, parse), typed: "" });
  const remove = (index: number): void => {
    change({ ...lines, items: lines.items.toSpliced(index, 1) });
    setEditing(null);
    group.current?.focus();
  };
  // Each key changes the list, so that accepting in the middle of an edit loses nothing. An emptied line stays as it last was.
  const reword = (index: number, line: string): void => {
    setEditing({ index, line });
    if (line.trim() !== "") change({ ...lines, items: lines.items.with(index, parse(line.trim())) });
  };
  const endOnEnter = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || event.nativeEvent.isComposing) return;
    event.preventDefault();
    setEditing(null);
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
          <li key={index}>
            {editing?.index === index ? (
              <input
                className="command-input"
                aria-label={t.projects.command}
                autoFocus
                {...AS_TYPED}
                value={editing.line}
                onChange={({ target }) => reword(index, target.value)}
                onKeyDown={endOnEnter}
              />
            ) : (
              <>
                <code>{line}</code>
                <button
                  type="button"
                  className="quiet icon-only"
                  aria-label={t.projects.edit(line)}
                  onClick={() => setEditing({ index, line })}
                >
                  <Pencil />
                </button>
              </>
            )}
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
          {...AS_TYPED}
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
