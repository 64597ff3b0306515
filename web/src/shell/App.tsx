import { KeyRound } from "lucide-react";
import type { ReactNode } from "react";
import { useAccess } from "../api/access";
import { ArtifactPage } from "../artifacts/ArtifactPage";
import { ArtifactsPage } from "../artifacts/ArtifactsPage";
import { AuditPage } from "../audit/AuditPage";
import { BoardPage } from "../board/BoardPage";
import { BrowserSpeechLabel } from "../browser-speech/BrowserSpeechNotice";
import { CallsPage } from "../callbacks/CallsPage";
import { CardTray } from "../cards/CardTray";
import { CostsPage } from "../costs/CostsPage";
import { DevicesPage } from "../devices/DevicesPage";
import { FocusItemPage } from "../focus/FocusItemPage";
import { FocusPage } from "../focus/FocusPage";
import { MemoryPage } from "../memory/MemoryPage";
import { ModelsPage, SetupPage } from "../models/ModelsPage";
import { PasskeysPage } from "../passkeys/PasskeysPage";
import { ProjectsPage } from "../projects/ProjectsPage";
import { ForgetDialog } from "../records/Forget";
import { useRoute, type Route } from "../route";
import { SettingsPage } from "../settings/SettingsPage";
import { t, useLanguage } from "../strings";
import { About } from "../talk/About";
import { Composer } from "../talk/Composer";
import { TalkPage } from "../talk/TalkPage";
import { TaskPage } from "../tasks/TaskPage";
import { TodayPage } from "../today/TodayPage";
import { Page } from "../ui/Page";
import { Prose } from "../ui/Prose";
import { CallBar } from "./CallBar";
import { Captions } from "./Captions";
import { Nav } from "./Nav";
import { Notices } from "./Notices";
import { PageGuard } from "./PageGuard";
import { SkipLink } from "./SkipLink";
import { useFirstVisit } from "./use-first-visit";
import { useShell } from "./use-shell";
import "./shell.css";

export function App(): ReactNode {
  useLanguage();
  const { token, refused } = useAccess();
  if (token && !refused) return <Console token={token} />;
  return (
    <main className="signed-out empty">
      <span className="empty-icon">
        <KeyRound />
      </span>
      <h1>{refused ? t.access.refused : t.access.noToken}</h1>
      <p className="muted">
        <Prose text={t.access.nextStep} />
      </p>
    </main>
  );
}

function Console({ token }: { token: string }): ReactNode {
  const { page, id } = useRoute();
  const { place, name, main } = useShell(token, { page, id });
  useFirstVisit(page);

  return (
    <div className="shell">
      <SkipLink to="page" label={t.nav.skipToPage} />
      <SkipLink to="call" label={t.nav.skipToCall} />
      <Nav current={page} />
      <Notices />
      <main key={place} id="page" ref={main} aria-label={name} tabIndex={0}>
        <PageGuard>
          <CurrentPage page={page} id={id} />
        </PageGuard>
      </main>
      <CardTray />
      <section className="dock" id="call" tabIndex={-1} aria-label={t.call.label}>
        <BrowserSpeechLabel />
        {page === "talk" && <About />}
        {page === "talk" ? <Composer /> : <Captions />}
        <CallBar />
      </section>
      <ForgetDialog />
    </div>
  );
}

function CurrentPage({ page, id }: Route): ReactNode {
  switch (page) {
    case "talk":
      return <TalkPage />;
    case "today":
      return <TodayPage />;
    case "focus":
      return id ? <FocusItemPage id={id} /> : <FocusPage />;
    case "memory":
      return <MemoryPage />;
    case "artifacts":
      return id ? <ArtifactPage id={id} /> : <ArtifactsPage />;
    case "tasks":
      return id ? <TaskPage id={id} /> : <BoardPage />;
    case "audit":
      return <AuditPage />;
    case "projects":
      return <ProjectsPage />;
    case "calls":
      return <CallsPage />;
    case "passkeys":
      return <PasskeysPage />;
    case "models":
      return <ModelsPage />;
    case "setup":
      return <SetupPage />;
    case "costs":
      return <CostsPage />;
    case "devices":
      return <DevicesPage />;
    case "settings":
      return <SettingsPage />;
    case "missing":
      return <Page title={t.nav.missing} subtitle={t.nav.missingHint} />;
  }
}
