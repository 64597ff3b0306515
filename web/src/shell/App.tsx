import { KeyRound } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";
import { useAccess } from "../api/access";
import { ArtifactPage } from "../artifacts/ArtifactPage";
import { ArtifactsPage } from "../artifacts/ArtifactsPage";
import { BrowserSpeechLabel } from "../browser-speech/BrowserSpeechNotice";
import { call } from "../call/call";
import { useTalkKeys } from "../call/use-talk-keys";
import { CallsPage } from "../callbacks/CallsPage";
import { CardTray } from "../cards/CardTray";
import { FocusItemPage } from "../focus/FocusItemPage";
import { FocusPage } from "../focus/FocusPage";
import { MemoryPage } from "../memory/MemoryPage";
import { PasskeysPage } from "../passkeys/PasskeysPage";
import { ProjectsPage } from "../projects/ProjectsPage";
import { ForgetDialog } from "../records/Forget";
import { useRoute, type Route } from "../route";
import { t } from "../strings";
import { About } from "../talk/About";
import { Composer } from "../talk/Composer";
import { TalkPage } from "../talk/TalkPage";
import { TaskPage } from "../tasks/TaskPage";
import { TasksPage } from "../tasks/TasksPage";
import { TodayPage } from "../today/TodayPage";
import { Page } from "../ui/Page";
import { Prose } from "../ui/Prose";
import { CallBar } from "./CallBar";
import { Nav } from "./Nav";
import { Notices } from "./Notices";
import "./shell.css";

export function App(): ReactNode {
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
  const main = useRef<HTMLElement>(null);
  useTalkKeys();
  useEffect(() => {
    call.connect(token);
    return () => call.disconnect();
  }, [token]);
  useEffect(() => {
    document.title = page === "talk" || page === "missing" ? t.product : `${t.nav.pages[page]} · ${t.product}`;
    main.current?.focus({ preventScroll: true });
  }, [page, id]);

  return (
    <div className="shell">
      <Nav current={page} />
      <Notices />
      <main key={`${page}/${id}`} ref={main} tabIndex={0}>
        <CurrentPage page={page} id={id} />
      </main>
      <CardTray />
      <section className="dock" aria-label={t.call.label}>
        <BrowserSpeechLabel />
        {page === "talk" && <About />}
        {page === "talk" && <Composer />}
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
      return id ? <TaskPage id={id} /> : <TasksPage />;
    case "projects":
      return <ProjectsPage />;
    case "calls":
      return <CallsPage />;
    case "passkeys":
      return <PasskeysPage />;
    case "missing":
      return <Page title={t.nav.missing} subtitle={t.nav.missingHint} />;
  }
}
