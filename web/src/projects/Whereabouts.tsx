import { FolderInput, FolderX, Trash2 } from "lucide-react";
import { useState, type ReactNode, type SyntheticEvent } from "react";
import { api } from "../api/client";
import { Refusal } from "../api/routes";
import { useWrite } from "../api/queries";
import { t } from "../strings";
import { Confirm } from "../ui/Confirm";
import { TextField } from "../ui/Fields";
import { Failure, Notice } from "../ui/Notice";
import { SubmitRow } from "../ui/SubmitRow";
import { useDisclosure } from "../ui/use-disclosure";
import type { Project } from "../wire";

type Props = { project: Project; close: () => void };

/** The ways to point a project at another folder and to remove it, put forward when its folder is gone. */
export function Whereabouts({ project }: { project: Project }): ReactNode {
  const [moving, moveOpener, closeMove] = useDisclosure();
  const [removing, removeOpener, closeRemove] = useDisclosure();
  const look = project.missing ? undefined : "quiet compact";
  const ways = (
    <>
      <button className={look} {...moveOpener}>
        <FolderInput />
        {t.projects.move.open}
      </button>
      <button className={look} {...removeOpener}>
        <Trash2 />
        {t.projects.removal.open}
      </button>
    </>
  );
  return (
    <>
      {project.missing ? (
        <Notice tone="red" icon={FolderX} text={t.projects.missing}>
          {ways}
        </Notice>
      ) : (
        <div className="row">{ways}</div>
      )}
      {moving && <Move project={project} close={closeMove} />}
      {removing && <Remove project={project} close={closeRemove} />}
    </>
  );
}

function Move({ project, close }: Props): ReactNode {
  const [path, setPath] = useState("");
  const move = useWrite((anyway: boolean) => api.moveProject(project.id, { path: path.trim(), anyway }).then(close));
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    move.mutate(false);
  };
  // The question is about the path that was sent.
  const type = (path: string): void => {
    move.reset();
    setPath(path);
  };
  const words = t.projects.move;
  return (
    <form className="stack" onSubmit={submit}>
      <TextField
        autoFocus
        label={words.path}
        placeholder={t.projects.pathPlaceholder}
        autoCapitalize="none"
        spellCheck={false}
        readOnly={move.isPending}
        value={path}
        set={type}
      />
      <p className="muted small">{words.hint}</p>
      {move.error instanceof Refusal && move.error.code === "unconfirmed" ? (
        <Confirm
          question={words.unrelated(project.name)}
          label={words.anyway}
          disabled={false}
          confirm={() => move.mutate(true)}
          cancel={() => move.reset()}
        />
      ) : (
        <>
          <Failure error={move.error} />
          <SubmitRow label={words.submit} disabled={move.isPending || path.trim() === ""} cancel={close} />
        </>
      )}
    </form>
  );
}

function Remove({ project, close }: Props): ReactNode {
  const remove = useWrite(() => api.removeProject(project.id));
  const words = t.projects.removal;
  return (
    <>
      <Confirm
        question={words.question(project.name)}
        label={words.confirm}
        disabled={remove.isPending}
        confirm={() => remove.mutate()}
        cancel={close}
      />
      <Failure error={remove.error} />
    </>
  );
}
