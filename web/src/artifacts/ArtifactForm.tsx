import type { ReactNode } from "react";
import { api } from "../api/client";
import { draftKey, useRecordDraft } from "../records/drafts";
import { useProjectOptions } from "../records/hooks";
import type { RecordOf } from "../records/kinds";
import { RecordForm } from "../records/RecordForm";
import { goTo, links } from "../route";
import { t } from "../strings";
import { Choice, TextArea, TextField } from "../ui/Fields";
import type { Artifact } from "../wire";

type Fields = Pick<Artifact, "title" | "text" | "category" | "project">;

export const NEW_DRAFT = "artifact.new";
const BLANK: Fields = { title: "", text: "", category: "note", project: null };

async function add(fields: Fields): Promise<void> {
  const [added] = await api.addRecord({ kind: "artifact", ...fields });
  if (added) goTo(links.artifact(added.id));
}

/** Writes a new version of `record`, or else adds an artifact and goes to it. */
export function ArtifactForm({ record, close }: { record?: RecordOf<"artifact">; close: () => void }): ReactNode {
  const draft = useRecordDraft<Fields>(record ? draftKey(record.id) : NEW_DRAFT, record ?? BLANK);
  const { set } = draft;
  const { title, text, category, project } = draft.fields;
  const projects = useProjectOptions(t.records.noProject);
  return (
    <div className="panel padded">
      <RecordForm
        record={record}
        draft={draft}
        add={add}
        submitLabel={record ? t.artifacts.saveVersion : t.common.add}
        incomplete={title.trim() === "" || text.trim() === ""}
        close={close}
        leave={close}
      >
        <TextField autoFocus label={t.artifacts.title} value={title} set={(title) => set({ title })} />
        <div className="row fields">
          <Choice
            className="narrow"
            label={t.artifacts.category}
            options={t.artifacts.categories}
            value={category}
            set={(category) => set({ category })}
          />
          <Choice
            className="narrow"
            label={t.pack.project}
            options={projects}
            value={project ?? ""}
            set={(id) => set({ project: id || null })}
          />
        </div>
        <TextArea rows={14} label={t.artifacts.text} value={text} set={(text) => set({ text })} />
      </RecordForm>
    </div>
  );
}
