import { useEffect, useRef, type ReactNode } from "react";
import { BoardPage } from "../board/BoardPage";
import { BrowserSpeechLabel } from "../browser-speech/BrowserSpeechNotice";
import { call } from "../call/call";
import { useTalkKeys } from "../call/use-talk-keys";
import { CardTray } from "../cards/CardTray";
import { useNewDay } from "../clock";
import { FocusItemPage } from "../focus/FocusItemPage";
import { FocusPage } from "../focus/FocusPage";
import { useLanguageSetting } from "../preferences/use-language-setting";
import { useRoute, type Page as PageName, type Route } from "../route";
import { t } from "../strings";
import { onPhone } from "../surface";
import { About } from "../talk/About";
import { Composer } from "../talk/Composer";
import { TalkPage } from "../talk/TalkPage";
import { TaskPage } from "../tasks/TaskPage";
import { TodayPage } from "../today/TodayPage";
import { Page } from "../ui/Page";
import { Captions } from "./Captions";
import { Notices } from "./Notices";
import { PageGuard } from "./PageGuard";

/** A page that differs between the console and the phone. */
export type OwnRoute = { page: Exclude<PageName, "talk" | "today" | "tasks" | "focus">; id?: string };
type OwnPage = (route: OwnRoute) => ReactNode;

/** What the console and the phone share: the notices, the page, the cards and the call, which it keeps connected. */
export function Stage(props: { token: string; OwnPage: OwnPage; controls: ReactNode }): ReactNode {
  const { token, OwnPage, controls } = props;
  const { page, id } = useRoute();
  const main = useRef<HTMLElement>(null);
  useTalkKeys();
  useLanguageSetting();
  useNewDay();
  useEffect(() => {
    call.connect(token);
    return () => call.disconnect();
  }, [token]);
  const name = page === "missing" ? t.nav.missing : t.nav.pages[page];
  useEffect(() => {
    document.title = page === "talk" ? t.product : `${name} · ${t.product}`;
  }, [page, name]);
  const place = `${page}/${id}`;
  const lastPlace = useRef(place);
  useEffect(() => {
    // Not on arrival, when the first Tab should find the skip links.
    if (place !== lastPlace.current) main.current?.focus({ preventScroll: true });
    lastPlace.current = place;
  }, [place]);

  return (
    <>
      <Notices />
      <main key={place} id="page" ref={main} aria-label={name} tabIndex={0}>
        <PageGuard>
          <CurrentPage page={page} id={id} OwnPage={OwnPage} />
        </PageGuard>
      </main>
      <CardTray />
      <section className="dock" id="call" tabIndex={-1} aria-label={t.call.label}>
        {!onPhone && <BrowserSpeechLabel />}
        {page === "talk" && <About />}
        {page === "talk" ? <Composer /> : <Captions />}
        {controls}
      </section>
    </>
  );
}

function CurrentPage({ page, id, OwnPage }: Route & { OwnPage: OwnPage }): ReactNode {
  switch (page) {
    case "talk":
      return <TalkPage />;
    case "today":
      return <TodayPage />;
    case "tasks":
      return id ? <TaskPage id={id} /> : <BoardPage />;
    case "focus":
      return id ? <FocusItemPage id={id} /> : <FocusPage />;
    case "missing":
      return <Page title={t.nav.missing} subtitle={t.nav.missingHint} />;
    default:
      return <OwnPage page={page} id={id} />;
  }
}
