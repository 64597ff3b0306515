import { useQuery } from "@tanstack/react-query";
import { BellRing, Download, Globe, KeyRound, Moon, Unplug, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../api/client";
import { queries, useWrite } from "../api/queries";
import { useSecretRemoved } from "../api/routes";
import { useBrowserSpeechOffer } from "../browser-speech/BrowserSpeechNotice";
import { call } from "../call/call";
import type { Callback } from "../call/conversation";
import { useCall } from "../call/store";
import { ReminderActions } from "../callbacks/ReminderActions";
import { showCard } from "../cards/CardTray";
import { useShowingCard } from "../cards/tray";
import { links, useRoute } from "../route";
import { t } from "../strings";
import { onPhone } from "../surface";
import type { Card, VoiceStatus } from "../wire";
import { cardFor, isOnScreen, mostUrgentFirst } from "./banners";
import { useAcknowledgement } from "./use-acknowledgement";

export type Banner = {
  key: string;
  tone?: "gray" | "orange" | "red";
  icon?: LucideIcon;
  text: string;
  verbatim?: boolean;
  /** A narrow line has room only for the first. */
  actions?: ReactNode;
  /** Its actions agree to what it says, so they show only beside the whole of that. */
  asksConsent?: boolean;
  /** It changes too often to be read out. */
  isProgress?: boolean;
};

/** What the user must know and cannot see on the page, most urgent first. */
export function useBanners(): Banner[] {
  const status = useQuery(queries.status).data;
  const problem = useCall((state) => state.problem);
  const secretRemoved = useSecretRemoved();
  const lost = useCall((state) => state.connection === "lost");
  const hasFloor = useCall((state) => state.conversation.hasFloor);
  const suspended = useCall(
    ({ conversation, handsFree }) => conversation.suspended && (handsFree || conversation.entries.length > 0),
  );
  const callbacks = useCall((state) => state.conversation.callbacks);
  const cards = useCall((state) => state.conversation.cards);
  const [route, showing] = [useRoute(), useShowingCard()];
  const onScreen = callbacks.filter((callback) => isOnScreen(callback, route, showing));
  useAcknowledgement(onScreen);
  const offer = useBrowserSpeechOffer(status?.voice);
  const words = t.notices;
  const button = (label: string, act: () => void): ReactNode => <button onClick={act}>{label}</button>;
  const resume = (label: string): ReactNode => button(label, () => call.resume());

  const banners: (Banner | false | null | undefined)[] = [
    lost && { key: "lost", tone: "orange", icon: Unplug, text: onPhone ? t.phone.lost : words.lost },
    problem !== null &&
      route.page !== "setup" && {
        key: "problem",
        tone: "red",
        text: problem,
        actions: button(t.common.dismiss, () => useCall.setState({ problem: null })),
      },
    secretRemoved && {
      key: "secret",
      tone: "orange",
      icon: KeyRound,
      text: words.secretRemoved,
      actions: button(t.common.dismiss, () => useSecretRemoved.setState(false)),
    },
    !!status?.settings_error && {
      key: "settings",
      tone: "red",
      text: `${words.settingsError} ${status.settings_error}`,
      actions: !onPhone && route.page !== "settings" && (
        <a className="button" href={links.settings}>
          {words.mend}
        </a>
      ),
    },
    !lost &&
      !hasFloor && {
        key: "floor",
        text: words.elsewhere,
        actions: resume(onPhone ? t.phone.takeBack : words.takeBack),
      },
    ...mostUrgentFirst(callbacks)
      .filter((callback) => !onScreen.includes(callback))
      .map((callback) => callBanner(callback, cardFor(callback, cards))),
    !lost &&
      hasFloor &&
      suspended && { key: "suspended", icon: Moon, text: words.suspended, actions: resume(words.resume) },
    status && voiceBanner(status.voice),
    offer && { key: "browser", icon: Globe, asksConsent: true, ...offer },
  ];
  return banners.filter((banner) => !!banner);
}

/** Its first action leads to the answer that is waited for. */
function callBanner({ id, task, record, text }: Callback, card: Card | undefined): Banner {
  const actions = (
    <>
      {card ? (
        <button onClick={() => showCard(card.id)}>{t.notices.answer}</button>
      ) : (
        task !== null && (
          <a className="button" href={links.task(task)}>
            {t.notices.openTask}
          </a>
        )
      )}
      {record !== null && <ReminderActions record={record} />}
      <button onClick={() => call.acknowledge(id)}>{t.notices.gotIt}</button>
    </>
  );
  return { key: id, tone: "orange", icon: BellRing, text: text || t.notices.callWaits, verbatim: true, actions };
}

function RetryVoice(): ReactNode {
  const retry = useWrite(() => api.retrySpeech());
  return (
    <button disabled={retry.isPending} onClick={() => retry.mutate()}>
      {t.common.tryAgain}
    </button>
  );
}

function voiceBanner(voice: VoiceStatus): Banner | null {
  const words = t.notices;
  const progress = (value?: number): Omit<Banner, "text"> => ({
    key: "voice",
    isProgress: true,
    actions: <progress aria-label={words.voiceProgress} value={value} />,
  });
  switch (voice.state) {
    case "ready":
      return null;
    case "failed":
      return { key: "voice", tone: "red", text: words.voiceFailed(voice.message), actions: <RetryVoice /> };
    case "loading":
      return { ...progress(), text: words.voiceLoading };
    case "downloading":
      return {
        ...progress(voice.total ? voice.done / voice.total : undefined),
        icon: Download,
        text: words.voiceDownloading(voice.file, voice.done, voice.total),
      };
  }
}
