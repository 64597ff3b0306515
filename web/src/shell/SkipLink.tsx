import type { MouseEvent, ReactNode } from "react";

/** Moves the focus without touching the address, whose fragment is the route. */
export function SkipLink({ to, label }: { to: string; label: string }): ReactNode {
  const skip = (event: MouseEvent): void => {
    event.preventDefault();
    document.getElementById(to)?.focus();
  };
  return (
    <a className="skip button primary" href={`#${to}`} onClick={skip}>
      {label}
    </a>
  );
}
