import { useId, useState, type ReactNode, type SyntheticEvent } from "react";
import { api } from "../api/client";
import { useWrite } from "../api/queries";
import { t } from "../strings";
import { Failure } from "../ui/Notice";
import { Section } from "../ui/Section";
import type { SettingsForm } from "../wire";

const KEYS = ["NTFY_TOPIC", "NTFY_SERVER", "NTFY_TOKEN"] as const;

export function PushKeys({ keys }: Pick<SettingsForm, "keys">): ReactNode {
  return (
    <Section title={t.settings.push.title} hint={t.settings.push.hint}>
      <ul className="panel divided">
        {KEYS.map((name) => (
          <PushKey key={name} name={name} isSet={keys[name] === true} />
        ))}
      </ul>
    </Section>
  );
}

/** Write-only, so it is never kept as a draft either. */
function PushKey({ name, isSet }: { name: (typeof KEYS)[number]; isSet: boolean }): ReactNode {
  const id = useId();
  const [value, setValue] = useState("");
  const write = useWrite((value: string) => api.setKey({ name, value }).then(() => setValue("")));
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    write.mutate(value.trim());
  };
  const words = t.settings.push;
  const { label, help } = words.keys[name];
  return (
    <li className="stack">
      <form className="setting" onSubmit={submit}>
        <div>
          <div className="row">
            <label htmlFor={id}>{label}</label>
            <span className={isSet ? "badge tone-green" : "badge tone-gray"}>{isSet ? words.set : words.unset}</span>
            {isSet && (
              <button type="button" className="link" onClick={() => write.mutate("")}>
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
          aria-describedby={`${id}-help`}
          type="password"
          autoComplete="off"
          value={value}
          onChange={({ target }) => setValue(target.value)}
        />
        <button disabled={write.isPending || value.trim() === ""}>{words.store}</button>
      </form>
      <Failure error={write.error} />
    </li>
  );
}
