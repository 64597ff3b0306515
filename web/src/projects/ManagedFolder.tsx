import { useState, type ReactNode, type SyntheticEvent } from "react";
import { api } from "../api/client";
import { useWrite } from "../api/queries";
import { t } from "../strings";
import { Failure } from "../ui/Notice";
import { SubmitRow } from "../ui/SubmitRow";

export function ManagedFolder({ close }: { close: () => void }): ReactNode {
  const [name, setName] = useState("");
  const create = useWrite(api.createProject);
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    create.mutate({ name: name.trim() }, { onSuccess: close });
  };
  return (
    <form className="panel padded stack" aria-label={t.managed.title} onSubmit={submit}>
      <p className="muted">{t.managed.hint}</p>
      <label>
        {t.managed.name}
        <input autoFocus value={name} onChange={({ target }) => setName(target.value)} />
      </label>
      <Failure error={create.error} />
      <SubmitRow label={t.managed.create} disabled={create.isPending || name.trim() === ""} cancel={close} />
    </form>
  );
}
