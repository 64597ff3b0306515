import { useQuery } from "@tanstack/react-query";
import { AudioLines, Brain, Crosshair, Settings, SquareKanban, Sun } from "lucide-react";
import type { ReactNode } from "react";
import { useAccess } from "../api/access";
import { queries } from "../api/queries";
import { PairingPage } from "../pairing/PairingPage";
import { links, useRoute } from "../route";
import { Count } from "../shell/Nav";
import { Stage, type OwnRoute } from "../shell/Stage";
import { t, useLanguage } from "../strings";
import { Page } from "../ui/Page";
import { CallStatus } from "./CallStatus";
import { RecentMemory } from "./RecentMemory";
import { TalkControl } from "./TalkControl";
import { ThisPhone } from "./ThisPhone";
import { useRevival } from "./use-revival";
import { useWakeLock } from "./use-wake-lock";
import "./phone.css";

const TABS = [
  ["talk", AudioLines],
  ["today", Sun],
  ["focus", Crosshair],
  ["tasks", SquareKanban],
  ["memory", Brain],
  ["settings", Settings],
] as const;

export function PhoneApp(): ReactNode {
  useLanguage();
  const { token, refused } = useAccess();
  return token && !refused ? <Phone credential={token} /> : <PairingPage revoked={refused} />;
}

function Phone({ credential }: { credential: string }): ReactNode {
  const { page } = useRoute();
  const waiting = useQuery(queries.today).data?.orange.length ?? 0;
  useRevival();
  useWakeLock();
  return (
    <div className="phone" data-page={page}>
      <CallStatus />
      <Stage token={credential} OwnPage={PhonePage} controls={<TalkControl />} />
      <nav className="tabs" aria-label={t.nav.label}>
        {TABS.map(([tab, Icon]) => (
          <a key={tab} href={links[tab]} aria-current={tab === page ? "page" : undefined}>
            <Icon />
            {tab === "settings" ? t.phone.tab : t.nav.pages[tab]}
            {tab === "today" && <Count items={waiting} label={t.nav.waiting(waiting)} />}
          </a>
        ))}
      </nav>
    </div>
  );
}

function PhonePage({ page }: OwnRoute): ReactNode {
  switch (page) {
    case "memory":
      return <RecentMemory />;
    case "settings":
      return <ThisPhone />;
    default:
      return <Page title={t.nav.pages[page]} subtitle={t.phone.desktopOnly} />;
  }
}
