import type { ReactNode } from "react";
import { shellLine } from "../format";
import { t } from "../strings";
import type { VerifyCommand } from "../wire";

/** One labelled entry of a `<dl className="facts">`. */
export function Fact({ label, half, children }: { label: string; half?: boolean; children: ReactNode }): ReactNode {
  return (
    <div className={half ? "half" : undefined}>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  );
}

export function Codes({ items }: { items: string[] }): ReactNode {
  return (
    <ul className="row">
      {items.map((item, index) => (
        <li key={index}>
          <code>{item}</code>
        </li>
      ))}
    </ul>
  );
}

export function Commands({ commands }: { commands: VerifyCommand[] }): ReactNode {
  if (commands.length === 0) return <p className="muted">{t.pack.noVerify}</p>;
  return (
    <ul className="commands">
      {commands.map(({ name, argv }, index) => (
        <li key={index}>
          <span className="muted">{name}</span> <code>{shellLine(argv)}</code>
        </li>
      ))}
    </ul>
  );
}
