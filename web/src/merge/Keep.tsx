import { GitBranch } from "lucide-react";
import type { ReactNode, SyntheticEvent } from "react";
import { api } from "../api/client";
import { useWrite } from "../api/queries";
import { t } from "../strings";
import { Copyable } from "../ui/Copyable";
import { TextField } from "../ui/Fields";
import { Failure } from "../ui/Notice";
import { useDraft } from "../ui/use-draft";
import type { PullRequest, Task } from "../wire";
import { useMessage } from "./use-message";

export function Keep({ task, request }: { task: Task; request: PullRequest }): ReactNode {
  const [branch, setBranch] = useDraft(`branch.${task.id}`, request.branch);
  const [message, setMessage] = useMessage(`kept.${task.id}`, request.message);
  const keep = useWrite(async () => {
    await api.keep(task.id, { branch, message });
    // A later round adds a commit, which has a message of its own.
    setMessage(null);
  });
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    keep.mutate();
  };
  const description = (
    <details className="panel">
      <summary>{t.merge.description}</summary>
      <pre className="output" tabIndex={0}>{`${request.title}\n\n${request.description}`}</pre>
    </details>
  );
  if (task.kept && request.command !== null) {
    return (
      <>
        <p>{t.merge.keptHint(task.pack.target)}</p>
        <Copyable command={request.command} />
        {description}
      </>
    );
  }
  return (
    <form className="stack" onSubmit={submit}>
      <p>{t.merge.keepHint}</p>
      <TextField label={t.merge.branch} autoCapitalize="none" spellCheck={false} value={branch} set={setBranch} />
      <label>
        {t.merge.branchMessage}
        <textarea
          className="commit-message"
          rows={5}
          value={message}
          onChange={({ target }) => setMessage(target.value)}
        />
      </label>
      {description}
      <Failure error={keep.error} />
      <div className="row">
        <button className="primary" disabled={keep.isPending || branch.trim() === "" || message.trim() === ""}>
          <GitBranch />
          {t.merge.keep}
        </button>
      </div>
    </form>
  );
}
