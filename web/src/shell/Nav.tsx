import { useQuery } from "@tanstack/react-query";
import {
  AudioLines,
  Bell,
  Brain,
  Crosshair,
  Ellipsis,
  FileText,
  FolderGit2,
  GitPullRequest,
  KeyRound,
  Sun,
  type LucideIcon,
} from "lucide-react";
import { useState, type ReactNode } from "react";
import { queries } from "../api/queries";
import { useCall } from "../call/store";
import { CallsMarks } from "../callbacks/CallsMarks";
import { Learning } from "../projects/Learning";
import { links, type Page, type Route } from "../route";
import { t } from "../strings";

type Destination = [Page, LucideIcon];

const DAILY: Destination[] = [
  ["talk", AudioLines],
  ["today", Sun],
  ["focus", Crosshair],
  ["tasks", GitPullRequest],
  ["memory", Brain],
];
/** A narrow screen folds these away. */
const OTHERS: Destination[] = [
  ["artifacts", FileText],
  ["calls", Bell],
  ["projects", FolderGit2],
  ["passkeys", KeyRound],
];

export function Nav({ current }: { current: Route["page"] }): ReactNode {
  const waiting = useQuery(queries.today).data?.orange.length ?? 0;
  const candidates = useQuery(queries.shelf("candidates")).data?.length ?? 0;
  const version = useQuery(queries.status).data?.version;
  const learning = useCall((state) => state.conversation.learning);
  const [unfolded, setUnfolded] = useState(false);
  const link = ([page, Icon]: Destination): ReactNode => (
    <a
      key={page}
      href={links[page]}
      aria-current={page === current ? "page" : undefined}
      onClick={() => setUnfolded(false)}
    >
      <Icon />
      {t.nav.pages[page]}
      {page === "today" && <Count items={waiting} label={t.nav.waiting(waiting)} />}
      {page === "memory" && <Count items={candidates} label={t.nav.candidates(candidates)} />}
      {page === "calls" && <CallsMarks />}
    </a>
  );
  return (
    <nav className="nav" aria-label={t.nav.label}>
      <p className="brand">
        <img src="/icon.svg" alt="" />
        {t.product}
      </p>
      {DAILY.map(link)}
      <button className="more quiet" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
        <Ellipsis />
        {t.nav.more}
        <CallsMarks />
      </button>
      {OTHERS.map(link)}
      <footer>
        {learning.map((progress) => (
          <Learning key={progress.project} progress={progress} />
        ))}
        {version && <p className="version">{t.nav.version(version)}</p>}
      </footer>
    </nav>
  );
}

function Count({ items, label }: { items: number; label: string }): ReactNode {
  if (items === 0) return null;
  return (
    <span className="count" role="img" aria-label={label}>
      {items}
    </span>
  );
}
