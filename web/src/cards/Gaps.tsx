import { ShieldAlert } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../strings";

/** What the sandbox was found to let through. */
export function Gaps({ gaps }: { gaps: string[] }): ReactNode {
  if (gaps.length === 0) return null;
  return (
    <div className="gaps">
      <ShieldAlert />
      <div>
        <strong>{t.pack.gaps}</strong>
        <ul className="bullets">
          {gaps.map((gap, index) => (
            <li key={index}>{gap}</li>
          ))}
        </ul>
      </div>
    </div>
  );
}
