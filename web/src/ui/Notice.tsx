import { CircleAlert, Info, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Prose } from "./Prose";

type Props = {
  tone?: "gray" | "orange" | "red";
  icon?: LucideIcon;
  text: string;
  /** For text that quotes a user or an agent, whose backticks must stay. */
  verbatim?: boolean;
  children?: ReactNode;
};

/** A message, with any actions as children. A red one is announced at once. */
export function Notice({ tone = "gray", icon, text, verbatim, children }: Props): ReactNode {
  const Icon = icon ?? (tone === "gray" ? Info : CircleAlert);
  return (
    <div className={`notice tone-${tone}`} role={tone === "red" ? "alert" : undefined}>
      <Icon />
      <p>{verbatim ? text : <Prose text={text} />}</p>
      {children && <div className="row">{children}</div>}
    </div>
  );
}

export function Failure({ error }: { error: Error | null }): ReactNode {
  return error && <Notice tone="red" text={error.message} />;
}
