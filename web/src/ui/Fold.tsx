import type { ReactNode } from "react";

/** A list that is seldom wanted, behind its title and its length. */
export function Fold({
  title,
  count,
  children,
}: {
  title: string;
  count: string | number;
  children: ReactNode;
}): ReactNode {
  return (
    <details className="panel" aria-label={title}>
      <summary>
        {title}
        <span className="badge tone-gray">{count}</span>
      </summary>
      {children}
    </details>
  );
}
