import { useQuery } from "@tanstack/react-query";
import { BellRing, Download, KeyRound, Moon, Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { useSecretRemoved } from "../api/routes";
import { queries } from "../api/queries";
import { BrowserSpeechOffer } from "../browser-speech/BrowserSpeechNotice";
import { call } from "../call/call";
import { useCall } from "../call/store";
import { ReminderActions } from "../callbacks/ReminderActions";
import { links } from "../route";
import { t } from "../strings";
import { onPhone } from "../surface";
import { Notice } from "../ui/Notice";
import type { VoiceStatus } from "../wire";

/** What the user must know whichever page is open. */
export function Notices(): ReactNode {
  const status = useQuery(queries.status).data;
  const problem = useCall((state) => state.problem);
  const secretRemoved = useSecretRemoved();
  const callbacks = useCall((state) => state.conversation.callbacks);
  return (
    <section className="notices" aria-label={t.notices.label}>
      <div aria-live="polite">
        <CallNotice />
        {!onPhone && <BrowserSpeechOffer voice={status?.voice} />}
        {problem && (
          <Notice tone="red" text={problem}>
            <button onClick={() => useCall.setState({ problem: null })}>{t.common.dismiss}</button>
          </Notice>
        )}
        {secretRemoved && (
          <Notice tone="orange" icon={KeyRound} text={t.notices.secretRemoved}>
            <button onClick={() => useSecretRemoved.setState(false)}>{t.common.dismiss}</button>
          </Notice>
        )}
        {callbacks.map(({ id, task, record, text }) => (
          <Notice key={id} tone="orange" icon={BellRing} text={text} verbatim>
            {task !== null && (
              <a className="button" href={links.task(task)}>
                {t.notices.openTask}
              </a>
            )}
            {record !== null && <ReminderActions record={record} />}
            <button onClick={() => call.acknowledge(id)}>{t.notices.gotIt}</button>
          </Notice>
        ))}
      </div>
      {status?.settings_error && <Notice tone="red" text={`${t.notices.settingsError} ${status.settings_error}`} />}
      {status && <VoiceNotice voice={status.voice} />}
    </section>
  );
}

function CallNotice(): ReactNode {
  const lost = useCall((state) => state.connection === "lost");
  const hasFloor = useCall((state) => state.conversation.hasFloor);
  const suspended = useCall(
    ({ conversation, handsFree }) => conversation.suspended && (handsFree || conversation.entries.length > 0),
  );
  if (lost) return <Notice tone="orange" icon={Unplug} text={onPhone ? t.phone.lost : t.notices.lost} />;
  if (hasFloor && !suspended) return null;
  return (
    <Notice icon={hasFloor ? Moon : undefined} text={hasFloor ? t.notices.suspended : t.notices.elsewhere}>
      <button onClick={() => call.resume()}>
        {hasFloor ? t.notices.resume : onPhone ? t.phone.takeBack : t.notices.takeBack}
      </button>
    </Notice>
  );
}

function VoiceNotice({ voice }: { voice: VoiceStatus }): ReactNode {
  switch (voice.state) {
    case "ready":
      return null;
    case "failed":
      return <Notice tone="red" text={`${t.notices.voiceFailed} ${voice.message}`} />;
    case "loading":
      return (
        <Notice text={t.notices.voiceLoading}>
          <progress aria-label={t.notices.voiceProgress} />
        </Notice>
      );
    case "downloading":
      return (
        <Notice icon={Download} text={t.notices.voiceDownloading(voice.file, voice.done, voice.total)}>
          <progress aria-label={t.notices.voiceProgress} value={voice.total ? voice.done / voice.total : undefined} />
        </Notice>
      );
  }
}
