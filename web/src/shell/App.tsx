import { KeyRound } from "lucide-react";
import type { ReactNode } from "react";
import { useAccess } from "../api/access";
import { ArtifactPage } from "../artifacts/ArtifactPage";
import { ArtifactsPage } from "../artifacts/ArtifactsPage";
import { AuditPage } from "../audit/AuditPage";
import { CallsPage } from "../callbacks/CallsPage";
import { CostsPage } from "../costs/CostsPage";
import { DevicesPage } from "../devices/DevicesPage";
import { MemoryPage } from "../memory/MemoryPage";
import { ModelsPage } from "../models/ModelsPage";
import { PasskeysPage } from "../passkeys/PasskeysPage";
import { ProjectsPage } from "../projects/ProjectsPage";
import { ForgetDialog } from "../records/Forget";
import { useRoute } from "../route";
import { SettingsPage } from "../settings/SettingsPage";
import { SetupPage } from "../setup/SetupPage";
import { t, useLanguage } from "../strings";
import { Prose } from "../ui/Prose";
import { CallBar } from "./CallBar";
import { Nav, SectionTabs } from "./Nav";
import { SkipLink } from "./SkipLink";
import { Stage, type OwnRoute } from "./Stage";
import { useFirstVisit } from "./use-first-visit";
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
  const { page, id, part } = useRoute();
  useFirstVisit(page);
  const framed = page !== "setup";

  return (
    <div className="shell" data-part={part}>
      <SkipLink to="page" label={t.nav.skipToPage} />
      {framed && <SkipLink to="call" label={t.nav.skipToCall} />}
      {framed && <Nav current={page} />}
      <SectionTabs page={page} id={id} />
      <Stage token={token} OwnPage={ConsolePage} controls={framed && <CallBar />} />
      <ForgetDialog />
    </div>
  );
}

function ConsolePage({ page, id }: OwnRoute): ReactNode {
  switch (page) {
    case "memory":
      return <MemoryPage />;
    case "artifacts":
      return id ? <ArtifactPage id={id} /> : <ArtifactsPage />;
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
      return <SetupPage asked={id} />;
    case "costs":
      return <CostsPage />;
    case "devices":
      return <DevicesPage />;
    case "settings":
      return <SettingsPage />;
  }
}
