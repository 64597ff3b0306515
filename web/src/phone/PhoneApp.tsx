import { useQuery } from "@tanstack/react-query";
import { AudioLines, Settings, SquareKanban, Sun } from "lucide-react";
import type { ReactNode } from "react";
import { useAccess } from "../api/access";
import { queries } from "../api/queries";
import { BoardPage } from "../board/BoardPage";
import { CardTray } from "../cards/CardTray";
import { PairingPage } from "../pairing/PairingPage";
import { links, useRoute, type Route } from "../route";
import { Captions } from "../shell/Captions";
import { Count } from "../shell/Nav";
import { Notices } from "../shell/Notices";
import { PageGuard } from "../shell/PageGuard";
import { useShell } from "../shell/use-shell";
import { t, useLanguage } from "../strings";
import { About } from "../talk/About";
import { Composer } from "../talk/Composer";
import { TalkPage } from "../talk/TalkPage";
import { TaskPage } from "../tasks/TaskPage";
import { TodayPage } from "../today/TodayPage";
import { Page } from "../ui/Page";
import { CallStatus } from "./CallStatus";
import { TalkControl } from "./TalkControl";
import { ThisPhone } from "./ThisPhone";
import { useRevival } from "./use-revival";
import { useWakeLock } from "./use-wake-lock";
import "./phone.css";

const TABS = [
  ["talk", AudioLines],
  ["today", Sun],
  ["tasks", SquareKanban],
  ["settings", Settings],
] as const;

export function PhoneApp(): ReactNode {
  useLanguage();
  const { token, refused } = useAccess();
  return token && !refused ? <Phone credential={token} /> : <PairingPage revoked={refused} />;
}

function Phone({ credential }: { credential: string }): ReactNode {
  const { page, id } = useRoute();
  const { place, name, main } = useShell(credential, { page, id });
  const waiting = useQuery(queries.today).data?.orange.length ?? 0;
  useRevival();
  useWakeLock();
  return (
    <div className="phone" data-page={page}>
      <CallStatus />
      <Notices />
      <main key={place} ref={main} aria-label={name} tabIndex={0}>
        <PageGuard>
          <CurrentPage page={page} id={id} />
        </PageGuard>
      </main>
      <CardTray />
      <section className="dock" aria-label={t.call.label}>
        {page === "talk" && <About />}
        {page === "talk" ? <Composer /> : <Captions />}
        <TalkControl />
      </section>
      <nav className="tabs" aria-label={t.nav.label}>
        {TABS.map(([tab, Icon]) => (
          <a key={tab} href={links[tab]} aria-current={tab === page ? "page" : undefined}>
            <Icon />
            {tab === "settings" ? t.phone.title : t.nav.pages[tab]}
            {tab === "today" && <Count items={waiting} label={t.nav.waiting(waiting)} />}
          </a>
        ))}
      </nav>
    </div>
  );
}

function CurrentPage({ page, id }: Route): ReactNode {
  switch (page) {
    case "talk":
      return <TalkPage />;
    case "today":
      return <TodayPage />;
    case "tasks":
      return id ? <TaskPage id={id} /> : <BoardPage />;
    case "settings":
      return <ThisPhone />;
    case "missing":
      return <Page title={t.nav.missing} subtitle={t.nav.missingHint} />;
    default:
      return <Page title={t.nav.pages[page]} subtitle={t.phone.desktopOnly} />;
  }
}
