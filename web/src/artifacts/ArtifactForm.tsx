import { useState, type ReactNode } from "react";
import { api } from "../api/client";
import { useProjectOptions } from "../records/hooks";
import { difference, type RecordOf } from "../records/kinds";
import { goTo, links } from "../route";
import { recall } from "../storage";
import { t } from "../strings";
import { Choice, TextArea, TextField } from "../ui/Fields";
import { Form } from "../ui/Form";
import { useDraft } from "../ui/use-draft";

const draftKey = (field: "title" | "text", id = "new"): string => `artifact.${id}.${field}`;

/** Whether the text of this artifact, or of a new one, was left unsaved. */
export function hasDraft(id?: string): boolean {
  return recall("sessionStorage", draftKey("text", id)) !== null;
}

/** Writes a new version of `record`, or else adds an artifact and goes to it. */
export function ArtifactForm({ record, close }: { record?: RecordOf<"artifact">; close: () => void }): ReactNode {
  const [title, setTitle] = useDraft(draftKey("title", record?.id), record?.title);
  const [text, setText] = useDraft(draftKey("text", record?.id), record?.text);
  const [category, setCategory] = useState(record?.category ?? "note");
  const [project, setProject] = useState(record?.project ?? "");
  const projects = useProjectOptions(t.records.noProject);
  const save = async (): Promise<unknown> => {
    const fields = { title, text, category, project: project || null };
    if (record) return api.changeRecord(record.id, difference(record, fields));
    const [added] = await api.addRecord({ kind: "artifact", ...fields });
    return added && goTo(links.artifact(added.id));
  };
  const discard = (): void => {
    setTitle(null);
    setText(null);
  };
  return (
    <div className="panel padded">
      <Form
        submitLabel={record ? t.artifacts.saveVersion : t.common.add}
        incomplete={title.trim() === "" || text.trim() === ""}
        save={save}
        close={close}
        discard={discard}
        leave={close}
      >
        <TextField autoFocus label={t.artifacts.title} value={title} set={setTitle} />
        <div className="row fields">
          <Choice
            className="narrow"
            label={t.artifacts.category}
            options={t.artifacts.categories}
            value={category}
            set={setCategory}
          />
          <Choice className="narrow" label={t.pack.project} options={projects} value={project} set={setProject} />
        </div>
        <TextArea rows={14} label={t.artifacts.text} value={text} set={setText} />
      </Form>
    </div>
  );
}
