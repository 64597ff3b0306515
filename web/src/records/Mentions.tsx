import type { ReactNode } from "react";
import { t } from "../strings";
import { Codes } from "../ui/Facts";
import type { Mention } from "../wire";

/** Something that holds the words of a hard forget without having come from them. */
export function Mentioned({ mention: { place, title } }: { mention: Mention }): ReactNode {
  return (
    <span>
      <span className="badge tone-gray">{t.forget.places[place]}</span> {title}
    </span>
  );
}

export function Kept({ title, mentions }: { title: string; mentions: Mention[] }): ReactNode {
  if (mentions.length === 0) return null;
  return (
    <section className="stack mentions" aria-label={title}>
      <strong>{title}</strong>
      <ul className="stack">
        {mentions.map((mention) => (
          <li key={mention.id}>
            <Mentioned mention={mention} />
          </li>
        ))}
      </ul>
    </section>
  );
}

/** Files that Wilco leaves to the user. */
export function Paths({ title, paths }: { title: string; paths: string[] }): ReactNode {
  if (paths.length === 0) return null;
  return (
    <section className="stack mentions" aria-label={title}>
      <strong>{title}</strong>
      <Codes items={paths} />
    </section>
  );
}
