import { ChevronsDown } from "lucide-react";
import { createContext, use, useLayoutEffect, useRef, useState, type MouseEvent, type ReactNode } from "react";
import { t } from "../strings";
import { useTray } from "./tray";

/** The id of the card that is being drawn. */
export const CardId = createContext("");

function useUnfolded(): [boolean, (unfolded: boolean) => void] {
  const id = use(CardId);
  return [useTray((tray) => tray.unfolded === id), (unfolded) => useTray.setState({ unfolded: unfolded ? id : null })];
}

type Props = {
  /** The question, and all that a yes would allow. Whatever may be long is a `Part`. */
  gist: ReactNode;
  details?: ReactNode;
  /** The answers, which keep their room whatever the rest needs. */
  children: ReactNode;
};

export function Layout({ gist, details, children }: Props): ReactNode {
  const [unfolded, setUnfolded] = useUnfolded();
  // Nothing is allowed unseen: while a part is clipped, a yes first shows the card whole.
  const showFirst = (event: MouseEvent<HTMLElement>): void => {
    const isYes = (event.target as Element).closest(".card-answers > .primary, .wider > button");
    if (unfolded || !isYes || !event.currentTarget.parentElement?.querySelector(".card-gist .clipped")) return;
    event.preventDefault();
    event.stopPropagation();
    setUnfolded(true);
  };
  return (
    <>
      <div className="card-gist">{gist}</div>
      <div className="card-foot" onClickCapture={showFirst}>
        {children}
      </div>
      {(details || unfolded) && (
        <details className="card-details" open={unfolded}>
          <summary
            onClick={(event) => {
              event.preventDefault();
              setUnfolded(!unfolded);
            }}
          >
            {unfolded ? t.cards.less : t.cards.details}
          </summary>
          {details && <div className="stack">{details}</div>}
        </details>
      )}
    </>
  );
}

/** Parts share the card's room, so that a long one pushes no other out of sight. One that is clipped says so. */
export function Part({ children }: { children: ReactNode }): ReactNode {
  const [, setUnfolded] = useUnfolded();
  const frame = useRef<HTMLDivElement>(null);
  const [{ needed, given }, setHeights] = useState({ needed: 0, given: 0 });
  useLayoutEffect(() => {
    const [outer, inner] = [frame.current, frame.current?.firstElementChild];
    if (!outer || !inner) return;
    const heightOf = (element: Element): number => element.getBoundingClientRect().height;
    const observer = new ResizeObserver(() => setHeights({ needed: heightOf(inner), given: heightOf(outer) }));
    for (const element of [outer, inner]) observer.observe(element);
    return () => observer.disconnect();
  }, []);
  const isClipped = needed > given + 1;
  const unfold = (): void => {
    setUnfolded(true);
    frame.current?.closest("article")?.focus();
  };
  return (
    <div
      ref={frame}
      className="part"
      style={needed > 0 ? { maxHeight: needed, minHeight: `min(${needed}px, 2.2lh)` } : undefined}
    >
      {/* The keyboard may reach a control that is clipped away. */}
      <div onFocus={({ target }) => isClipped && target.matches(":focus-visible") && setUnfolded(true)}>{children}</div>
      {isClipped && (
        <button type="button" className="clipped" onClick={unfold}>
          <ChevronsDown />
          {t.cards.clipped}
        </button>
      )}
    </div>
  );
}

export function Heading({ children }: { children: ReactNode }): ReactNode {
  return (
    <Part>
      <h2 className="verbatim">{children}</h2>
    </Part>
  );
}
