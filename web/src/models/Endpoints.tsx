import { Plus, Radar } from "lucide-react";
import { useState, type ReactNode } from "react";
import { api } from "../api/client";
import { useWrite } from "../api/queries";
import { t } from "../strings";
import { Confirm } from "../ui/Confirm";
import { TextField } from "../ui/Fields";
import { Form } from "../ui/Form";
import { Failure, Notice } from "../ui/Notice";
import { Section } from "../ui/Section";
import { useDisclosure } from "../ui/use-disclosure";
import type { FoundEndpoint } from "../wire";
import { EndpointForm } from "./EndpointForm";
import { AS_TYPED } from "./ModelField";
import { isLocalFind } from "./supply";
import type { Looking } from "./use-inventory";

const MOST_NAMED = 8;

export function Endpoints({ endpoints, inventory }: { endpoints: FoundEndpoint[]; inventory: Looking }): ReactNode {
  const [adding, opener, close] = useDisclosure();
  const noneLocal = inventory.data?.looked_locally && !endpoints.some(isLocalFind);
  return (
    <Section title={t.models.endpoints} hint={t.models.endpointsHint}>
      <ul className="panel divided">
        {endpoints.map((endpoint) => (
          <Endpoint key={endpoint.name} endpoint={endpoint} changed={inventory.refetch} />
        ))}
      </ul>
      <div className="row">
        <button disabled={inventory.busy} onClick={() => inventory.look({ local: true })}>
          <Radar />
          {t.models.lookLocally}
        </button>
        <button {...opener}>
          <Plus />
          {t.models.addEndpoint}
        </button>
      </div>
      {noneLocal && <Notice text={t.models.noneLocal} />}
      {adding && (
        <div className="panel padded">
          <EndpointForm all={endpoints} saved={inventory.refetch} close={close} />
        </div>
      )}
    </Section>
  );
}

function Endpoint({ endpoint, changed }: { endpoint: FoundEndpoint; changed: () => Promise<void> }): ReactNode {
  const { title, base_url, key, ready, configured, models, problem } = endpoint;
  const [keying, opener, close] = useDisclosure();
  const [editing, editOpener, closeEdit] = useDisclosure();
  const [removing, removeOpener, closeRemove] = useDisclosure();
  const remove = useWrite((name: string) => api.setKey({ name, value: "" }).then(changed));
  return (
    <li className="source" aria-label={title}>
      <div className="row">
        <div className="grow">
          <div className="row">
            <h3>{title}</h3>
            <span className={`badge tone-${ready ? "green" : "gray"}`}>
              {key === null ? t.models.needsNoKey : ready ? t.models.keySet : t.models.noKey}
            </span>
          </div>
          <p className="muted path">{base_url}</p>
        </div>
        {key !== null && ready && !configured && (
          <button className="quiet compact" disabled={remove.isPending} onClick={() => remove.mutate(key)}>
            {t.models.removeKey}
          </button>
        )}
        {key !== null && (
          <button className="compact" {...opener}>
            {ready ? t.models.replaceKey : t.models.addKey}
          </button>
        )}
        {configured && (
          <div className="row">
            <button className="compact" {...editOpener}>
              {t.common.edit}
            </button>
            <button className="quiet compact" {...removeOpener}>
              {t.models.removal.open}
            </button>
          </div>
        )}
      </div>
      {models.length > 0 && (
        <p className="muted small">{models.length > MOST_NAMED ? t.models.many(models.length) : models.join(" · ")}</p>
      )}
      {problem && <Notice tone="red" text={problem} />}
      <Failure error={remove.error} />
      {keying && key !== null && <KeyForm name={key} changed={changed} close={close} />}
      {editing && configured && <EndpointForm endpoint={endpoint} all={[]} saved={changed} close={closeEdit} />}
      {removing && configured && <Removal endpoint={endpoint} changed={changed} close={closeRemove} />}
    </li>
  );
}

type RemovalProps = { endpoint: FoundEndpoint; changed: () => Promise<void>; close: () => void };

function Removal({ endpoint: { name, title, key }, changed, close }: RemovalProps): ReactNode {
  const remove = useWrite(() => api.removeEndpoint(name).then(changed).then(close));
  const words = t.models.removal;
  return (
    <>
      <Confirm
        question={key === null ? words.question(title) : words.withKey(title)}
        label={words.confirm}
        disabled={remove.isPending}
        confirm={() => remove.mutate()}
        cancel={close}
      />
      <Failure error={remove.error} />
    </>
  );
}

/** The key is no draft: it lives only as long as this form. */
function KeyForm({
  name,
  changed,
  close,
}: {
  name: string;
  changed: () => Promise<void>;
  close: () => void;
}): ReactNode {
  const [value, setValue] = useState("");
  return (
    <Form incomplete={value.trim() === ""} save={() => api.setKey({ name, value }).then(changed)} close={close}>
      <TextField label={name} type="password" autoFocus {...AS_TYPED} value={value} set={setValue} />
    </Form>
  );
}
