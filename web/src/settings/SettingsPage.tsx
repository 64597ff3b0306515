import { useQuery } from "@tanstack/react-query";
import type { ReactNode, SyntheticEvent } from "react";
import { api } from "../api/client";
import { queries, queryClient, useWrite } from "../api/queries";
import { fieldOf } from "../api/routes";
import { Switches } from "../preferences/Switches";
import { links } from "../route";
import { t } from "../strings";
import { Connecting } from "../terminals/Connecting";
import { Loaded } from "../ui/Loaded";
import { Failure, Notice } from "../ui/Notice";
import { Page } from "../ui/Page";
import { Section } from "../ui/Section";
import { SubmitRow } from "../ui/SubmitRow";
import { useDraftFields } from "../ui/use-draft-fields";
import type { SettingsForm } from "../wire";
import { changesIn, fieldsOf, GROUP_NAMES, isShown, type Edits, type SettingKey } from "./fields";
import { MissingKeys, PushKeys } from "./Keys";
import { Recovery } from "./Recovery";
import { Setting } from "./Setting";
import { BetterHearing, optionsOf, SpareModels, TryTheVoice } from "./Speech";
import "./settings.css";

export function SettingsPage(): ReactNode {
  const query = useQuery(queries.settings);
  const form = query.data;
  const words = t.settings;
  const firstRun = (
    <a className="button" href={links.setupStep("voice")}>
      {words.firstRun}
    </a>
  );
  return (
    <Page title={t.nav.pages.settings} subtitle={words.subtitle} aside={firstRun}>
      {form && form.missing_keys.length > 0 && <MissingKeys names={form.missing_keys} />}
      {form?.problem && <Recovery form={form} />}
      {form && form.warnings.length > 0 && <Notice tone="orange" text={form.warnings.join("\n")} verbatim />}
      <Contents />
      <div className="settings">
        <Section title={words.general} hint={words.generalHint}>
          <Switches />
        </Section>
        <Connecting />
        <Loaded query={query}>
          {({ values, keys, file }) => (
            <>
              <Values values={values} />
              <PushKeys keys={keys} />
              <p className="muted small">
                {words.rest} <code>{file}</code>
              </p>
            </>
          )}
        </Loaded>
      </div>
    </Page>
  );
}

/** Buttons, since the address after its `#` names the page. */
function Contents(): ReactNode {
  const words = t.settings;
  const parts = { terminal: words.contents.terminal, ...words.groups, push: words.contents.push };
  const show = (part: string): void => {
    const section = document.getElementById(`settings-${part}`);
    section?.scrollIntoView();
    section?.querySelector<HTMLElement>("input, select, button")?.focus({ preventScroll: true });
  };
  return (
    <div className="settings-contents row" role="group" aria-label={words.contents.label}>
      {Object.entries(parts).map(([part, name]) => (
        <button key={part} className="compact" onClick={() => show(part)}>
          {name}
        </button>
      ))}
    </div>
  );
}

function Values({ values }: Pick<SettingsForm, "values">): ReactNode {
  const [{ edits }, setDraft] = useDraftFields<{ edits: Edits }>("settings", { edits: {} });
  const changes = changesIn(edits, values);
  const count = Object.keys(changes).length;
  const save = useWrite(async () => {
    queryClient.setQueryData(queries.settings.queryKey, await api.changeSettings(changes));
    setDraft({ edits: {} });
  });
  const change = (edits: Edits): void => {
    save.reset();
    setDraft({ edits });
  };
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    if (count > 0) save.mutate();
  };
  const speech = useQuery(queries.speech).data;
  const listed: Partial<Record<SettingKey, Record<string, string>>> = speech
    ? {
        "voice.asr_model": optionsOf(speech.recognisers, speech.recogniser, String(values["voice.asr_model"])),
        "voice.tts_voice": optionsOf(speech.voices, speech.voice, String(values["voice.tts_voice"])),
      }
    : {};
  const wanted = { ...values, ...changes };
  const wrong = fieldOf(save.error);
  const words = t.settings;
  return (
    <form onSubmit={submit}>
      <fieldset className="settings" disabled={save.isPending}>
        {GROUP_NAMES.map((group) => (
          <Section key={group} id={`settings-${group}`} title={words.groups[group]}>
            {group === "voice" && <BetterHearing />}
            <ul className="panel divided">
              {fieldsOf(group).map(([key, kind]) => (
                <Setting
                  key={key}
                  name={key}
                  kind={kind}
                  inForce={values[key] ?? null}
                  edit={edits[key]}
                  problem={wrong === key ? save.error?.message : undefined}
                  listed={listed[key]}
                  set={(edit) => change({ ...edits, [key]: edit })}
                />
              ))}
              {group === "voice" && speech && (
                <TryTheVoice
                  speech={speech}
                  voice={String(wanted["voice.tts_voice"] ?? "auto")}
                  speed={Number(wanted["voice.speed"] ?? 1)}
                />
              )}
              {group === "voice" && speech && <SpareModels models={speech.spare} />}
            </ul>
          </Section>
        ))}
        <div className={count > 0 || save.isSuccess ? "unsaved panel row" : "visually-hidden"}>
          {!isShown(wrong) && <Failure error={save.error} />}
          <p className="grow" role="status">
            {isShown(wrong) ? words.refused : count > 0 ? words.unsaved(count) : save.isSuccess && words.saved}
          </p>
          {count > 0 && <SubmitRow label={t.common.save} disabled={save.isPending} cancel={() => change({})} />}
        </div>
      </fieldset>
    </form>
  );
}
