import { ChevronDown, ChevronUp } from "lucide-react";
import { useEffect, useRef, useState, type KeyboardEvent, type MouseEvent, type ReactNode } from "react";
import { useCall } from "../call/store";
import { t } from "../strings";
import { Notice } from "../ui/Notice";
import { useBanners } from "./use-banners";
import "./notices.css";

/** One line whose room is always kept, so that the page stays still. It unfolds over the page. */
export function Notices(): ReactNode {
  const banners = useBanners();
  const [opened, setOpened] = useState(false);
  const section = useRef<HTMLElement>(null);
  const toggle = useRef<HTMLButtonElement>(null);
  const isOffering = useCall((state) => state.browserSpeech === "considering");
  if (opened && banners.length === 0) setOpened(false);
  const unfolded = opened || isOffering;
  const fold = (): void => {
    setOpened(false);
    if (isOffering) useCall.setState({ browserSpeech: "declined" });
  };
  useEffect(() => {
    if (!opened) return;
    const leave = ({ target }: Event): unknown => section.current?.contains(target as Node) || setOpened(false);
    window.addEventListener("pointerdown", leave);
    window.addEventListener("focusin", leave);
    return () => {
      window.removeEventListener("pointerdown", leave);
      window.removeEventListener("focusin", leave);
    };
  }, [opened]);
  const foldOnEscape = ({ key }: KeyboardEvent): void => {
    if (key !== "Escape" || !unfolded) return;
    fold();
    toggle.current?.focus();
  };
  const foldOnLink = ({ target }: MouseEvent): unknown => (target as Element).closest("a") && setOpened(false);
  const more = banners.length - 1;
  const label = unfolded ? t.notices.fold : more > 0 ? t.notices.more(more) : t.notices.whole;
  return (
    <section ref={section} className="notices" aria-label={t.notices.label} onKeyDown={foldOnEscape}>
      <div className={`banners tone-${banners[0]?.tone ?? "gray"}`} data-unfolded={unfolded}>
        <div aria-live="polite" onClick={foldOnLink}>
          {banners.map(({ key, actions, asksConsent, isProgress, ...notice }, place) => {
            // The rest are still read out as they come.
            const isInSight = unfolded || place === 0;
            return (
              <div
                key={key}
                className={isInSight ? undefined : "visually-hidden"}
                aria-live={isProgress ? "off" : undefined}
              >
                <Notice {...notice}>{isInSight && (unfolded || !asksConsent) && actions}</Notice>
              </div>
            );
          })}
        </div>
        {banners.length > 0 && (
          <button
            ref={toggle}
            className="quiet"
            aria-label={label}
            title={label}
            aria-expanded={unfolded}
            onClick={unfolded ? fold : () => setOpened(true)}
          >
            {!unfolded && more > 0 && <span className="count">+{more}</span>}
            {unfolded ? <ChevronUp /> : <ChevronDown />}
          </button>
        )}
      </div>
    </section>
  );
}
