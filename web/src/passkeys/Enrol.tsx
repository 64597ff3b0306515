import { KeyRound } from "lucide-react";
import { useState, type ReactNode, type SyntheticEvent } from "react";
import { useWrite } from "../api/queries";
import { t } from "../strings";
import { Failure } from "../ui/Notice";
import { Prose } from "../ui/Prose";
import { enrol } from "./ceremonies";

export function Enrol({ first }: { first: boolean }): ReactNode {
  const [name, setName] = useState(first ? t.passkeys.firstName : "");
  const [code, setCode] = useState("");
  const add = useWrite(() => enrol(name.trim(), first ? code.trim() : null));
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    add.mutate(undefined, { onSuccess: () => setName("") });
  };
  return (
    <form className="stack" aria-label={t.passkeys.add} onSubmit={submit}>
      <p>
        <Prose text={first ? t.passkeys.firstHint : t.passkeys.laterHint} />
      </p>
      <div className="row fields">
        {first && (
          <label className="grow">
            {t.passkeys.code}
            <input
              className="command-input"
              autoComplete="one-time-code"
              spellCheck={false}
              value={code}
              onChange={({ target }) => setCode(target.value)}
            />
          </label>
        )}
        <label className="grow">
          {t.passkeys.name}
          <input value={name} onChange={({ target }) => setName(target.value)} />
        </label>
        <button className="primary" disabled={add.isPending || name.trim() === "" || (first && code.trim() === "")}>
          <KeyRound />
          {add.isPending ? t.passkeys.waiting : t.passkeys.add}
        </button>
      </div>
      <Failure error={add.error} />
    </form>
  );
}
