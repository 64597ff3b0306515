import { useQuery } from "@tanstack/react-query";
import { AudioLines, Bell, FolderGit2, GitPullRequest, KeyRound, Sun, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { queries } from "../api/queries";
import { CallsMarks } from "../callbacks/CallsMarks";
import { links, type Page, type Route } from "../route";
import { t } from "../strings";

const PAGES: [Page, LucideIcon][] = [
  ["talk", AudioLines],
  ["today", Sun],
  ["tasks", GitPullRequest],
  ["calls", Bell],
  ["projects", FolderGit2],
  ["passkeys", KeyRound],
];

export function Nav({ current }: { current: Route["page"] }): ReactNode {
  const waiting = useQuery(queries.today).data?.orange.length ?? 0;
  const version = useQuery(queries.status).data?.version;
  return (
    <nav className="nav" aria-label={t.nav.label}>
      <p className="brand">
        <img src="/icon.svg" alt="" />
        {t.product}
      </p>
      {PAGES.map(([page, Icon]) => (
        <a key={page} href={links[page]} aria-current={page === current ? "page" : undefined}>
          <Icon />
          {t.nav.pages[page]}
          {page === "today" && waiting > 0 && (
            <span className="count" role="img" aria-label={t.nav.waiting(waiting)}>
              {waiting}
            </span>
          )}
          {page === "calls" && <CallsMarks />}
        </a>
      ))}
      {version && <p className="version">{t.nav.version(version)}</p>}
    </nav>
  );
}
