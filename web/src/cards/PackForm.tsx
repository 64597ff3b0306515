import { X } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../api/client";
import { t } from "../strings";
import { Choice, TextArea, TextField } from "../ui/Fields";
import { Form } from "../ui/Form";
import { useDraftFields } from "../ui/use-draft-fields";
import type { Pack } from "../wire";
import { editOf, fieldsOf } from "./pack-edit";

export function PackForm({ card, pack, close }: { card: string; pack: Pack; close: () => void }): ReactNode {
  const [fields, set, discard] = useDraftFields(`pack.${card}`, fieldsOf(pack));
  const edit = editOf(pack, fields);
  const words = t.pack.editing;
  return (
    <div className="pack-form">
      <Form
        submitLabel={words.save}
        incomplete={Object.keys(edit).length === 0}
        save={() => api.editPack(card, edit)}
        close={close}
        leave={close}
        discard={discard}
      >
        <TextArea label={words.result} autoFocus value={fields.goal} set={(goal) => set({ goal })} />
        <Texts
          title={t.pack.acceptance}
          name={words.criterion}
          add={words.addCriterion}
          texts={fields.acceptance}
          set={(acceptance) => set({ acceptance })}
        />
        {fields.points.map(({ item, text }, index) => (
          <TextArea
            key={index}
            label={t.pack.items[item]}
            value={text}
            set={(text) => set({ points: fields.points.with(index, { item, text }) })}
          />
        ))}
        <Texts
          title={words.steps}
          name={words.step}
          add={words.addStep}
          texts={fields.steps}
          set={(steps) => set({ steps })}
        />
        <p className="muted small">{words.yourStep}</p>
        <TextArea
          label={words.allowances}
          autoCapitalize="none"
          spellCheck={false}
          value={fields.allowances}
          set={(allowances) => set({ allowances })}
        />
        <Choice label={t.pack.mode} options={t.pack.modes} value={fields.mode} set={(mode) => set({ mode })} />
        <TextField
          label={words.cap(pack.limits.currency)}
          type="number"
          min={0}
          step="any"
          required
          value={fields.cap}
          set={(cap) => set({ cap })}
        />
        <p className="muted small">{words.meaning}</p>
      </Form>
    </div>
  );
}

type TextsProps = {
  title: string;
  name: (number: number) => string;
  add: string;
  texts: string[];
  set: (texts: string[]) => void;
};

function Texts({ title, name, add, texts, set }: TextsProps): ReactNode {
  return (
    <fieldset>
      <legend>{title}</legend>
      {texts.map((text, index) => (
        <div key={index} className="inline-form">
          <textarea
            aria-label={name(index + 1)}
            value={text}
            onChange={({ target }) => set(texts.with(index, target.value))}
          />
          <button
            type="button"
            className="quiet icon-only"
            aria-label={t.projects.remove(name(index + 1))}
            onClick={() => set(texts.toSpliced(index, 1))}
          >
            <X />
          </button>
        </div>
      ))}
      <button type="button" className="link" onClick={() => set([...texts, ""])}>
        {add}
      </button>
    </fieldset>
  );
}
