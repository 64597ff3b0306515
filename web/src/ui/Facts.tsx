import type { ReactNode } from "react";
import { shellLine } from "../format";
import { t } from "../strings";
import type { VerifyCommand } from "../wire";

/** One labelled entry of a `<dl className="facts">`. */
export function Fact({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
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
