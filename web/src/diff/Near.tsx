import { useEffect, useRef, useState, type ReactNode } from "react";

/** How far outside the view things are drawn, so that scrolling meets no blank. */
const AHEAD = "1200px 0px";

type Props = {
  /** In rem, until it has been drawn. */
  height: number;
  /** It is drawn wherever it is. */
  wanted: boolean;
  /** The keys that go to the next change stop at it while it is not drawn. */
  isStop?: boolean;
  role?: string;
  /** Takes its place while it is far from view. */
  standIn?: ReactNode;
  children: ReactNode;
};

/** Draws its children only while they are near the view, or hold the focus. Otherwise it only takes up their room. */
export function Near({ height, wanted, isStop, role, standIn, children }: Props): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const [near, setNear] = useState(wanted);
  const [measured, setMeasured] = useState<{ pixels: number; at: number } | null>(null);
  if (wanted && !near) setNear(true);
  useEffect(() => {
    const element = box.current;
    if (!element || wanted) return;
    const observer = new IntersectionObserver(
      (entries) => {
        const isNear = entries.at(-1)?.isIntersecting === true || element.contains(document.activeElement);
        if (!isNear && !element.classList.contains("far")) setMeasured({ pixels: element.offsetHeight, at: height });
        setNear(isNear);
      },
      { root: element.closest("[data-scrolls], main"), rootMargin: AHEAD },
    );
    observer.observe(element);
    return () => observer.disconnect();
  }, [wanted, height]);
  const style = near ? undefined : { height: measured?.at === height ? measured.pixels : `${height}rem` };
  return (
    <div
      ref={box}
      role={role}
      className={near ? "near" : "far"}
      style={style}
      data-stop={(isStop && !near) || undefined}
    >
      {near ? children : standIn}
    </div>
  );
}
