import type { ReactNode, SyntheticEvent } from "react";
import { t } from "../strings";
import { TextField } from "../ui/Fields";

type Props = { path: string; set: (path: string) => void; busy: boolean; choose: (path: string) => void };

export function PathForm({ path, set, busy, choose }: Props): ReactNode {
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    choose(path.trim());
  };
  return (
    <form className="inline-form" onSubmit={submit}>
      <TextField
        label={t.projects.path}
        placeholder={t.projects.pathPlaceholder}
        autoCapitalize="none"
        spellCheck={false}
        value={path}
        set={set}
      />
      <button disabled={busy || path.trim() === ""}>{t.projects.inspect}</button>
    </form>
  );
}
