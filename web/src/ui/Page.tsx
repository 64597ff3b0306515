import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

type Props = {
  title: string;
  subtitle: string;
  /** A control beside the title. */
  aside?: ReactNode;
  /** For columns side by side, which a line of text would be too narrow for. */
  wide?: boolean;
  children?: ReactNode;
};

export function Page(props: Props): ReactNode {
  return (
    <div className={props.wide ? "page wide" : "page"}>
      <header className="row">
        <div className="grow">
          <h1>{props.title}</h1>
          <p className="muted">{props.subtitle}</p>
        </div>
        {props.aside}
      </header>
      {props.children}
    </div>
  );
}

export function Empty(props: { icon: LucideIcon; title: string; hint: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <span className="empty-icon">
        <props.icon />
      </span>
      <h2>{props.title}</h2>
      <p className="muted">{props.hint}</p>
      {props.children}
    </div>
  );
}
