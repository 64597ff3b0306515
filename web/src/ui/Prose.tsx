import type { ReactNode } from "react";

/** Plain text, with the parts between backticks set as code. */
export function Prose({ text }: { text: string }): ReactNode {
  return <>{text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}
