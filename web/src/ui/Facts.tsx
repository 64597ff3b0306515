import type { ReactNode } from "react";
import { asTyped } from "../format";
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

/** With its name, unless it is named after its own line. */
export function Command({ command }: { command: VerifyCommand }): ReactNode {
  const line = asTyped(command);
  return (
    <>
      {!line.startsWith(command.name) && <span className="muted">{command.name} </span>}
      <code>{line}</code>
    </>
  );
}

export function Commands({ commands }: { commands: VerifyCommand[] }): ReactNode {
  if (commands.length === 0) return <p className="muted">{t.pack.noVerify}</p>;
  return (
    <ul className="commands">
      {commands.map((command, index) => (
        <li key={index}>
          <Command command={command} />
        </li>
      ))}
    </ul>
  );
}
