import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

export function Page(props: { title: string; subtitle: string; children?: ReactNode }): ReactNode {
  return (
    <div className="page">
      <header>
        <h1>{props.title}</h1>
        <p className="muted">{props.subtitle}</p>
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
