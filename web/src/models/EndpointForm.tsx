import { useId, useState, type ComponentProps, type ReactNode, type SyntheticEvent } from "react";
import { api } from "../api/client";
import { useWrite } from "../api/queries";
import { fieldOf, Refusal } from "../api/routes";
import { t } from "../strings";
import { TextField } from "../ui/Fields";
import { bringIntoView, Failure } from "../ui/Notice";
import { Prose } from "../ui/Prose";
import { SubmitRow } from "../ui/SubmitRow";
import type { FoundEndpoint } from "../wire";
import { AS_TYPED } from "./ModelField";

type Props = {
  /** The one to change. Without it, one is added. */
  endpoint?: FoundEndpoint;
  all: FoundEndpoint[];
  saved: () => Promise<void>;
  close: () => void;
};

/** Any OpenAI-compatible endpoint. Its key is no draft: it lives only as long as this form. */
export function EndpointForm({ endpoint, all, saved, close }: Props): ReactNode {
  const id = useId();
  const [fields, setFields] = useState({
    name: endpoint?.name ?? "",
    base_url: endpoint?.base_url ?? "",
    secret: "",
    family: endpoint?.family ?? "",
  });
  const [dropsKey, setDropsKey] = useState(false);
  const words = t.models.endpointForm;
  const write = useWrite(async () => {
    const name = fields.name.trim();
    // The daemon would take it for a change to that one.
    if (!endpoint && all.some((other) => other.name === name)) throw new Refusal(words.taken, "conflict", "name");
    await api.saveEndpoint(name, {
      base_url: fields.base_url.trim(),
      family: fields.family.trim().toLowerCase() || null,
      server: endpoint?.server,
      secret: dropsKey ? "" : fields.secret.trim() || undefined,
    });
    await saved();
    close();
  });
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    write.mutate();
  };
  const wrong = fieldOf(write.error);
  const field = (name: keyof typeof fields, label: string, more: ComponentProps<"input"> = {}): ReactNode => (
    <div>
      <TextField
        {...AS_TYPED}
        {...more}
        label={label}
        aria-invalid={wrong === name}
        aria-describedby={wrong === name ? id : undefined}
        value={fields[name]}
        set={(value) => setFields({ ...fields, [name]: value })}
      />
      {wrong === name && (
        <p ref={bringIntoView} className="field-problem" id={id} role="alert">
          <Prose text={write.error?.message ?? ""} />
        </p>
      )}
    </div>
  );
  const hasKey = Boolean(endpoint?.key);
  return (
    <form className="stack" aria-label={endpoint ? words.edit(endpoint.title) : t.models.addEndpoint} onSubmit={submit}>
      <div className="binding">
        {!endpoint && field("name", words.name, { autoFocus: true })}
        {field("base_url", words.address, { inputMode: "url", autoFocus: Boolean(endpoint) })}
      </div>
      <div className="binding">
        {field("secret", hasKey ? words.newKey : words.key, { type: "password", disabled: dropsKey })}
        {field("family", words.family)}
      </div>
      {hasKey && (
        <label className="choice">
          <input type="checkbox" checked={dropsKey} onChange={({ target }) => setDropsKey(target.checked)} />
          {words.dropKey}
        </label>
      )}
      {!(wrong && wrong in fields) && <Failure error={write.error} />}
      <SubmitRow
        label={endpoint ? t.common.save : t.common.add}
        disabled={write.isPending || !fields.name.trim() || !fields.base_url.trim()}
        cancel={close}
      />
    </form>
  );
}
