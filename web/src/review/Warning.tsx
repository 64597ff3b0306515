import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

/** Something in the change to look at before the rest. */
export function Warning({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section className="test-warnings gaps" aria-label={title}>
      <TriangleAlert />
      <div className="stack grow">
        <strong>{title}</strong>
        {children}
      </div>
    </section>
  );
}
