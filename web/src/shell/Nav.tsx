import { useQuery } from "@tanstack/react-query";
import {
  AudioLines,
  Bell,
  Brain,
  Coins,
  Cpu,
  Crosshair,
  Ellipsis,
  FileText,
  FolderGit2,
  KeyRound,
  ScrollText,
  Settings,
  Smartphone,
  SquareKanban,
  Sun,
  type LucideIcon,
} from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";
import { queries } from "../api/queries";
import { useCall } from "../call/store";
import { CallsMarks } from "../callbacks/CallsMarks";
import { Switches } from "../preferences/Switches";
import { Learning } from "../projects/Learning";
import { links, type Page, type Route } from "../route";
import { t, type Strings } from "../strings";
import { useDisclosure } from "../ui/use-disclosure";
import "./nav.css";

type Destination = [Page, LucideIcon];

const DAILY: Destination[] = [
  ["talk", AudioLines],
  ["today", Sun],
  ["tasks", SquareKanban],
  ["focus", Crosshair],
];
/** A narrow screen folds these away. */
const GROUPS: [keyof Strings["nav"]["groups"], Destination[]][] = [
  [
    "records",
    [
      ["memory", Brain],
      ["artifacts", FileText],
      ["costs", Coins],
      ["audit", ScrollText],
    ],
  ],
  [
    "setup",
    [
      ["models", Cpu],
      ["projects", FolderGit2],
      ["calls", Bell],
      ["passkeys", KeyRound],
      ["devices", Smartphone],
      ["settings", Settings],
    ],
  ],
];

export function Nav({ current }: { current: Route["page"] }): ReactNode {
  const waiting = useQuery(queries.today).data?.orange.length ?? 0;
  const candidates = useQuery(queries.shelf("candidates")).data?.length ?? 0;
  const version = useQuery(queries.status).data?.version;
  const learning = useCall((state) => state.conversation.learning);
  const [unfolded, opener, fold] = useDisclosure();
  const foldOnEscape = ({ key }: KeyboardEvent): void => {
    if (unfolded && key === "Escape") fold();
  };
  const toApprove = <Count items={candidates} label={t.nav.candidates(candidates)} />;
  const link = ([page, Icon]: Destination): ReactNode => (
    <a
      key={page}
      href={links[page]}
      aria-current={page === current ? "page" : undefined}
      onClick={unfolded ? fold : undefined}
    >
      <Icon />
      {t.nav.pages[page]}
      {page === "today" && <Count items={waiting} label={t.nav.waiting(waiting)} />}
      {page === "memory" && toApprove}
      {page === "calls" && <CallsMarks />}
    </a>
  );
  return (
    <nav className="nav" aria-label={t.nav.label} onKeyDown={foldOnEscape}>
      <p className="brand">
        <img src="/icon.svg" alt="" />
        {t.product}
      </p>
      {DAILY.map(link)}
      <button className="more quiet" {...opener}>
        <Ellipsis />
        {t.nav.more}
        {toApprove}
        <CallsMarks />
      </button>
      <div className="folded">
        {GROUPS.map(([group, destinations]) => (
          <div key={group} role="group" aria-labelledby={`nav-${group}`}>
            <p id={`nav-${group}`}>{t.nav.groups[group]}</p>
            {destinations.map(link)}
          </div>
        ))}
        <Switches />
      </div>
      <footer>
        {learning.map((progress) => (
          <Learning key={progress.project} progress={progress} />
        ))}
        {version && <p className="version">{t.nav.version(version)}</p>}
      </footer>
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
