import { useEffect, useRef, useState, type ReactNode, type SyntheticEvent } from "react";
import { api } from "../api/client";
import { useWrite } from "../api/queries";
import { t } from "../strings";
import { Commands } from "../ui/Facts";
import { Failure, Notice } from "../ui/Notice";
import { Prose } from "../ui/Prose";
import type { Project, ProjectPreview, VerifyCommand } from "../wire";

type Props = { preview: ProjectPreview; known: Project | undefined; close: () => void };

function asCommand(line: string): VerifyCommand {
  return { name: "verify", argv: ["sh", "-c", line] };
}

/** The line that the user typed when the project was last added. */
function typedLine(known: Project | undefined, listed: VerifyCommand[]): string {
  const same = (a: VerifyCommand, b: VerifyCommand): boolean => a.argv.join("\0") === b.argv.join("\0");
  const own = known?.verify.find(
    (command) => same(command, asCommand(command.argv[2] ?? "")) && !listed.some((other) => same(other, command)),
  );
  return own?.argv[2] ?? "";
}

export function Preview({ preview, known, close }: Props): ReactNode {
  const [line, setLine] = useState(typedLine(known, preview.verify));
  const add = useWrite(api.addProject);
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => form.current?.focus(), []);
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    const verify = line.trim() === "" ? preview.verify : [...preview.verify, asCommand(line.trim())];
    add.mutate({ path: preview.path, verify, terms: preview.terms }, { onSuccess: close });
  };
  const title = t.projects.preview(preview.name);
  return (
    <form className="panel padded stack" aria-label={title} ref={form} tabIndex={-1} onSubmit={submit}>
      <div>
        <h2>{title}</h2>
        <p className="muted small">
          <span className="path">{preview.path}</span> · {t.projects.branch(preview.branch)}
        </p>
      </div>
      {known && add.isIdle && <Notice text={t.projects.replaces} />}
      {preview.refused_keys.length > 0 && <Notice tone="orange" text={t.projects.refusedKeys(preview.refused_keys)} />}
      <p>
        <Prose text={preview.verify.length > 0 ? t.projects.listed : t.projects.noneListed} />
      </p>
      {preview.verify.length > 0 && <Commands commands={preview.verify} />}
      <label>
        {t.projects.ownCommand}
        <input
          placeholder={t.projects.ownPlaceholder}
          autoCapitalize="none"
          spellCheck={false}
          value={line}
          onChange={({ target }) => setLine(target.value)}
        />
      </label>
      <Failure error={add.error} />
      <div className="row">
        <button className="primary" disabled={add.isPending}>
          {t.projects.accept}
        </button>
        <button type="button" onClick={close}>
          {t.common.cancel}
        </button>
      </div>
    </form>
  );
}
