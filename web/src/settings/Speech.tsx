import { useQuery } from "@tanstack/react-query";
import { Download, Play } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../api/client";
import { queries, useWrite } from "../api/queries";
import { downloadSize } from "../format";
import { t } from "../strings";
import { Confirm } from "../ui/Confirm";
import { Failure, Notice } from "../ui/Notice";
import { useDisclosure } from "../ui/use-disclosure";
import type { SpareModel, SpeechModel, SpeechModels } from "../wire";

const AUTOMATIC = "auto";
/** In the voice's language, whatever the page's is. */
const SAMPLES = {
  en: "The export page is ready for your review. Shall I tell you what changed?",
  zh: "导出页面已经改好，等你验收。要听听改了什么吗？",
};

/** What can be chosen, by name. A model that the file names is kept even if it is not listed. */
export function optionsOf(listed: SpeechModel[], picked: string, inForce: string): Record<string, string> {
  const words = t.settings.speech;
  const options = { [AUTOMATIC]: words.automatic(inForce === AUTOMATIC ? picked : undefined) };
  const label = (model: SpeechModel): string =>
    [
      model.name,
      !model.is_here && words.toDownload(downloadSize(model.download_bytes)),
      !model.is_fast_enough && words.slow,
    ]
      .filter(Boolean)
      .join(" · ");
  return { [inForce]: inForce, ...options, ...Object.fromEntries(listed.map((model) => [model.name, label(model)])) };
}

/** Resolves once it has been said. `name` is the voice that `voice` comes to. */
export async function playSample(how: { voice: string; speed: number }, name: string): Promise<void> {
  const { wav } = await api.sampleVoice({ ...how, text: /^(kokoro-z|zh_)/.test(name) ? SAMPLES.zh : SAMPLES.en });
  const context = new AudioContext();
  const buffer = await context.decodeAudioData(Uint8Array.from(atob(wav), (byte) => byte.charCodeAt(0)).buffer);
  const source = new AudioBufferSourceNode(context, { buffer });
  source.connect(context.destination);
  source.start();
  await new Promise((ended) => source.addEventListener("ended", ended));
  await context.close();
}

type Trial = { speech: SpeechModels; voice: string; speed: number };

/** For the voice and the speed that are in the form, saved or not. */
export function TryTheVoice({ speech, voice, speed }: Trial): ReactNode {
  const words = t.settings.speech;
  const name = voice === AUTOMATIC ? speech.voice : voice;
  const hear = useWrite(() => playSample({ voice, speed }, name));
  const missing = speech.voices.find((model) => model.name === name && !model.is_here);
  return (
    <li className="stack">
      <div className="row">
        {missing ? (
          <Fetch model={missing} download={speech.download} />
        ) : (
          <button type="button" disabled={hear.isPending} onClick={() => hear.mutate()}>
            <Play /> {hear.isPending ? words.playing : words.try}
          </button>
        )}
      </div>
      <Failure error={hear.error} />
    </li>
  );
}

function Fetch({ model, download }: { model: SpeechModel } & Pick<SpeechModels, "download">): ReactNode {
  const fetch = useWrite(() => api.fetchSpeechModel(model.name));
  const words = t.settings.speech;
  if (download && !download.problem) {
    const percent = Math.floor(100 * download.share_done);
    return <span role="status">{words.downloading(download.name, percent)}</span>;
  }
  return (
    <>
      <button type="button" disabled={fetch.isPending} onClick={() => fetch.mutate()}>
        <Download /> {words.download(downloadSize(model.download_bytes))}
      </button>
      <Failure
        error={fetch.error ?? (download?.name === model.name && download.problem ? new Error(download.problem) : null)}
      />
    </>
  );
}

/** Nothing, unless this machine could hear better than it does. */
export function BetterHearing(): ReactNode {
  const { data } = useQuery(queries.speech);
  if (!data?.offer) return null;
  return (
    <Notice text={t.settings.speech.offer}>
      <Fetch model={data.offer} download={data.download} />
    </Notice>
  );
}

export function SpareModels({ models }: { models: SpareModel[] }): ReactNode {
  if (models.length === 0) return null;
  return (
    <li className="stack">
      <p className="muted small">{t.settings.speech.spare}</p>
      {models.map((model) => (
        <Spare key={model.name} {...model} />
      ))}
    </li>
  );
}

function Spare({ name, bytes }: SpareModel): ReactNode {
  const [asking, opener, close] = useDisclosure();
  const remove = useWrite(() => api.removeSpeechModel(name));
  const words = t.settings.speech;
  return (
    <>
      <div className="row">
        <span className="grow">
          {name} · {downloadSize(bytes)}
        </span>
        <button type="button" className="compact" aria-label={words.removeNamed(name)} {...opener}>
          {words.remove}
        </button>
      </div>
      {asking && (
        <Confirm
          question={words.removeQuestion(name)}
          label={words.removeNow}
          disabled={remove.isPending}
          confirm={() => remove.mutate()}
          cancel={close}
        />
      )}
      <Failure error={remove.error} />
    </>
  );
}
