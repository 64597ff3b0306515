import { ArrowLeft } from "lucide-react";
import type { ReactNode } from "react";

export function Back({ href, label }: { href: string; label: string }): ReactNode {
  return (
    <a className="back" href={href}>
      <ArrowLeft />
      {label}
    </a>
  );
}
