import { Check, Ellipsis } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../strings";
import { useDisclosure } from "../ui/use-disclosure";
import "./records.css";

type Props = {
  title: string;
  /** Before the text. Null leaves a dot, and without it the text begins at the edge. */
  mark?: ReactNode;
  aside?: ReactNode;
  /** What unfolds under the row. */
  actions?: (close: () => void) => ReactNode;
  children: ReactNode;
};

/** One item of a `<ul className="items">`. */
export function Row({ title, mark, aside, actions, children }: Props): ReactNode {
  const [open, opener, close] = useDisclosure();
  return (
    <li>
      <div className="item">
        {mark !== undefined && <span className="item-mark">{mark}</span>}
        <div className="item-text">{children}</div>
        {aside}
        {actions && (
          <button className="quiet icon-only" aria-label={t.records.actions(title)} {...opener}>
            <Ellipsis />
          </button>
        )}
      </div>
      {open && actions && <div className="item-actions">{actions(close)}</div>}
    </li>
  );
}

export function Tick({ label, disabled, tick }: { label: string; disabled: boolean; tick: () => void }): ReactNode {
  return (
    <button className="tick" aria-label={label} disabled={disabled} onClick={tick}>
      <Check />
    </button>
  );
}

/** The last item of a list that goes on. */
export function More({ more }: { more: (() => void) | null }): ReactNode {
  return (
    more && (
      <li className="item">
        <button className="link" onClick={more}>
          {t.common.showMore}
        </button>
      </li>
    )
  );
}
