import { useQuery } from "@tanstack/react-query";
import { useId, useRef, useState, type ReactNode } from "react";
import { api } from "../api/client";
import { queries } from "../api/queries";
import { draftKey, useRecordDraft } from "../records/drafts";
import type { RecordOf } from "../records/kinds";
import { RecordForm } from "../records/RecordForm";
import { goTo, links } from "../route";
import { t } from "../strings";
import { TextField } from "../ui/Fields";
import type { Focus } from "../wire";

type Fields = Pick<Focus, "title" | "space" | "projects">;

export const NEW_DRAFT = "focus.new";
const BLANK: Fields = { title: "", space: null, projects: [] };

async function add(fields: Fields): Promise<void> {
  const [added] = await api.addRecord({ kind: "focus", ...fields });
  if (added) goTo(links.focusItem(added.id));
}

/** Changes `record`, or else opens a new one and goes to it. */
export function FocusForm({ record, close }: { record?: RecordOf<"focus">; close: () => void }): ReactNode {
  const draft = useRecordDraft<Fields>(record ? draftKey(record.id) : NEW_DRAFT, record ?? BLANK);
  const { fields, set } = draft;
  const projects = useQuery(queries.projects).data ?? [];
  const spaces = new Set(useQuery(queries.shelf("focuses")).data?.flatMap(({ space }) => space ?? []));
  const [spacesId, problemId] = [useId(), useId()];
  const titleInput = useRef<HTMLInputElement>(null);
  const [problem, setProblem] = useState<string | null>(null);
  const refuse = (message: string): void => {
    setProblem(message);
    titleInput.current?.focus();
  };
  const retitle = (title: string): void => {
    setProblem(null);
    set({ title });
  };
  const link = (id: string, linked: boolean): void =>
    set({ projects: linked ? [...fields.projects, id] : fields.projects.filter((other) => other !== id) });
  return (
    <div className="panel padded">
      <RecordForm
        record={record}
        draft={draft}
        add={add}
        submitLabel={record ? t.common.save : t.focus.open}
        incomplete={fields.title.trim() === ""}
        field={{ name: "title", refuse }}
        close={close}
      >
        <div className="row fields focus-fields">
          <div className="grow">
            <TextField
              autoFocus
              ref={titleInput}
              aria-invalid={problem !== null}
              aria-describedby={problemId}
              label={t.focus.title}
              value={fields.title}
              set={retitle}
            />
            {problem && (
              <p id={problemId} className="small" role="alert">
                {problem}
              </p>
            )}
          </div>
          <TextField
            className="narrow"
            label={t.focus.space}
            placeholder={t.focus.spacePlaceholder}
            list={spacesId}
            value={fields.space ?? ""}
            set={(space) => set({ space: space || null })}
          />
          <datalist id={spacesId}>
            {[...spaces].map((space) => (
              <option key={space} value={space} />
            ))}
          </datalist>
        </div>
        {projects.length > 0 && (
          <fieldset className="terms small">
            <legend>{t.focus.projects}</legend>
            {projects.map(({ id, name }) => (
              <label key={id} className="choice">
                <input
                  type="checkbox"
                  checked={fields.projects.includes(id)}
                  onChange={({ target }) => link(id, target.checked)}
                />
                {name}
              </label>
            ))}
          </fieldset>
        )}
      </RecordForm>
    </div>
  );
}
