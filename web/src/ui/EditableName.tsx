import { Pencil } from "lucide-react";
import { useState, type ReactNode, type SyntheticEvent } from "react";
import { useWrite } from "../api/queries";
import { t } from "../strings";
import { TextField } from "./Fields";
import { Failure } from "./Notice";
import { SubmitRow } from "./SubmitRow";
import { useDisclosure } from "./use-disclosure";

type Props = { name: string; rename: (name: string) => Promise<unknown> };

/** A heading, with the way to change it. */
export function EditableName({ as: Heading, ...props }: Props & { as: "h2" | "h3" }): ReactNode {
  const [editing, opener, close] = useDisclosure();
  const label = t.common.rename(props.name);
  return (
    <>
      <div className="row">
        <Heading>{props.name}</Heading>
        <button className="quiet compact icon-only" aria-label={label} title={label} {...opener}>
          <Pencil />
        </button>
      </div>
      {editing && <NewName {...props} close={close} />}
    </>
  );
}

function NewName({ name, rename, close }: Props & { close: () => void }): ReactNode {
  const [typed, setTyped] = useState(name);
  const save = useWrite(() => rename(typed).then(close));
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    save.mutate();
  };
  return (
    <form className="new-name stack" onSubmit={submit}>
      <TextField autoFocus label={t.common.newName} readOnly={save.isPending} value={typed} set={setTyped} />
      <Failure error={save.error} />
      <SubmitRow label={t.common.save} disabled={save.isPending || typed.trim() === ""} cancel={close} />
    </form>
  );
}
