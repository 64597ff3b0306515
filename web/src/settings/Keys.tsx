import { useId, useState, type ReactNode, type SyntheticEvent } from "react";
import { api } from "../api/client";
import { useWrite } from "../api/queries";
import { t } from "../strings";
import { bringIntoView } from "../ui/Notice";
import { Prose } from "../ui/Prose";
import { Section } from "../ui/Section";
import type { SettingsForm } from "../wire";

const PUSH_KEYS = ["NTFY_TOPIC", "NTFY_SERVER", "NTFY_TOKEN"] as const;

export function PushKeys({ keys }: Pick<SettingsForm, "keys">): ReactNode {
  const words = t.settings.push;
  return (
    <Section id="settings-push" title={words.title} hint={words.hint}>
      <ul className="panel divided">
        {PUSH_KEYS.map((name) => (
          <Key key={name} name={name} {...words.keys[name]} isSet={keys[name] === true} />
        ))}
      </ul>
    </Section>
  );
}

/** Keys that the settings name and `.env` lacks, as when a line in it is broken. */
export function MissingKeys({ names }: { names: string[] }): ReactNode {
  const words = t.settings.recovery;
  return (
    <Section title={words.missing} hint={words.missingHint}>
      <ul className="panel divided">
        {names.map((name) => (
          <Key key={name} name={name} label={name} help={words.pasteAgain} isSet={false} />
        ))}
      </ul>
    </Section>
  );
}

type Props = { name: string; label: string; help: string; isSet: boolean };

/** Write-only, so it is never kept as a draft either. */
function Key({ name, label, help, isSet }: Props): ReactNode {
  const id = useId();
  const [value, setValue] = useState("");
  const write = useWrite((value: string) => api.setKey({ name, value }).then(() => setValue("")));
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    write.mutate(value.trim());
  };
  const words = t.settings.push;
  return (
    <li>
      <form className="setting" onSubmit={submit}>
        <div>
          <div className="row">
            <label htmlFor={id}>{label}</label>
            <span className={isSet ? "badge tone-green" : "badge tone-gray"}>{isSet ? words.set : words.unset}</span>
            {isSet && (
              <button type="button" className="link" disabled={write.isPending} onClick={() => write.mutate("")}>
                {words.remove}
              </button>
            )}
          </div>
          <p className="muted small" id={`${id}-help`}>
            {help}
          </p>
        </div>
        <input
          id={id}
          aria-describedby={write.error ? `${id}-problem` : `${id}-help`}
          aria-invalid={write.isError}
          type="password"
          autoComplete="off"
          value={value}
          onChange={({ target }) => setValue(target.value)}
        />
        <button disabled={write.isPending || value.trim() === ""}>{isSet ? words.replace : words.store}</button>
        {write.error && (
          <p ref={bringIntoView} className="field-problem" id={`${id}-problem`} role="alert">
            <Prose text={write.error.message} />
          </p>
        )}
      </form>
    </li>
  );
}
