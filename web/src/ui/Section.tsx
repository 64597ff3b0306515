import type { ReactNode } from "react";

/** A titled part of a page. */
export function Section(props: { title: string; hint?: string; id?: string; children: ReactNode }): ReactNode {
  return (
    <section className="stack" id={props.id} aria-label={props.title}>
      <div>
        <h2>{props.title}</h2>
        {props.hint && <p className="muted small">{props.hint}</p>}
      </div>
      {props.children}
    </section>
  );
}
