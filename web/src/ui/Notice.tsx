import { CircleAlert, Info, type LucideIcon } from "lucide-react";
import type { ReactNode, Ref } from "react";
import { Prose } from "./Prose";

type Props = {
  tone?: "gray" | "green" | "orange" | "red";
  icon?: LucideIcon;
  text: string;
  /** For text that quotes a user or an agent, whose backticks must stay. */
  verbatim?: boolean;
  ref?: Ref<HTMLDivElement>;
  children?: ReactNode;
};

/** A message, with any actions as children. A red one is announced at once. */
export function Notice({ tone = "gray", icon, text, verbatim, ref, children }: Props): ReactNode {
  const Icon = icon ?? (tone === "gray" ? Info : CircleAlert);
  return (
    <div ref={ref} className={`notice tone-${tone}`} role={tone === "red" ? "alert" : undefined}>
      <Icon />
      <p>{verbatim ? text : <Prose text={text} />}</p>
      {children && <div className="row">{children}</div>}
    </div>
  );
}

/** A ref for an error, which may appear below the fold. */
export const bringIntoView = (element: HTMLElement | null): void => void element?.scrollIntoView({ block: "nearest" });

/** Why an action failed. It scrolls into view once, when it appears. */
export function Failure({ error }: { error: Error | null }): ReactNode {
  return error && <Notice key={error.message} ref={bringIntoView} tone="red" text={error.message} />;
}
