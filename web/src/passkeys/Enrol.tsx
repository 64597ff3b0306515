import { Check, KeyRound } from "lucide-react";
import { useState, type ReactNode, type SyntheticEvent } from "react";
import { useWrite } from "../api/queries";
import { t } from "../strings";
import { Failure, Notice } from "../ui/Notice";
import { Prose } from "../ui/Prose";
import { enrol } from "./ceremonies";

export function Enrol({ first, added }: { first: boolean; added: () => void }): ReactNode {
  const [name, setName] = useState(first ? t.passkeys.firstName : "");
  const [code, setCode] = useState("");
  const add = useWrite(() => enrol(name.trim(), first ? code.trim() : null).then(added));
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

/** Shown by the form's parent, since a new passkey takes the form off the page. */
export function Added(): ReactNode {
  return (
    <div role="status">
      <Notice tone="green" icon={Check} text={t.passkeys.added} />
    </div>
  );
}
