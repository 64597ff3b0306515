import { useQuery } from "@tanstack/react-query";
import { AudioLines, Brain, Settings, SquareKanban, Sun, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { queries } from "../api/queries";
import { useCall } from "../call/store";
import { CallsMarks } from "../callbacks/CallsMarks";
import { Switches } from "../preferences/Switches";
import { Learning } from "../projects/Learning";
import { links, type Route } from "../route";
import { t } from "../strings";
import { SECTION_NAMES, sectionOf, SECTIONS, type Section } from "./sections";
import "./nav.css";

const ICONS: Record<Section, LucideIcon> = {
  talk: AudioLines,
  today: Sun,
  tasks: SquareKanban,
  memory: Brain,
  settings: Settings,
};

export function Nav({ current }: { current: Route["page"] }): ReactNode {
  const waiting = useQuery(queries.today).data?.orange.length ?? 0;
  const candidates = useQuery(queries.shelf("candidates")).data?.length ?? 0;
  const version = useQuery(queries.status).data?.version;
  const learning = useCall((state) => state.conversation.learning);
  return (
    <nav className="nav" aria-label={t.nav.label}>
      <p className="brand">
        <img src="/icon.svg" alt="" />
        {t.product}
      </p>
      {SECTION_NAMES.map((section) => {
        const Icon = ICONS[section];
        const here = section === current ? "page" : section === sectionOf(current) || undefined;
        return (
          <a key={section} href={links[section]} aria-current={here}>
            <Icon />
            {t.nav.pages[section]}
            {section === "today" && <Count items={waiting} label={t.nav.waiting(waiting)} />}
            {section === "memory" && <Count items={candidates} label={t.nav.candidates(candidates)} />}
            {section === "settings" && <CallsMarks />}
          </a>
        );
      })}
      <footer>
        {learning.map((progress) => (
          <Learning key={progress.project} progress={progress} />
        ))}
        <Switches />
        {version && <p className="version">{t.nav.version(version)}</p>}
      </footer>
    </nav>
  );
}

/** The pages of the menu's current entry. The page of one task or record has a way back instead. */
export function SectionTabs({ page, id }: Route): ReactNode {
  const section = sectionOf(page);
  if (!section || id || SECTIONS[section].length < 2) return null;
  return (
    <nav className="section-tabs" aria-label={t.nav.tabs}>
      {SECTIONS[section].map((tab) => (
        <a key={tab} href={links[tab]} aria-current={tab === page ? "page" : undefined}>
          {t.nav.pages[tab]}
          {tab === "calls" && <CallsMarks />}
        </a>
      ))}
    </nav>
  );
}

export function Count({ items, label }: { items: number; label: string }): ReactNode {
  if (items === 0) return null;
  return (
    <span className="count" role="img" aria-label={label}>
      {items}
    </span>
  );
}
