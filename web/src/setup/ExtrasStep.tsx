import { useQuery } from "@tanstack/react-query";
import { KeyRound, Radar } from "lucide-react";
import { useState, type ReactNode } from "react";
import { api } from "../api/client";
import { queries } from "../api/queries";
import { AS_TYPED } from "../models/ModelField";
import { billsOf, dialogChoices, isCli, isLocalFind } from "../models/supply";
import { useInventory, type Looking } from "../models/use-inventory";
import { BetterHearing } from "../settings/Speech";
import { t } from "../strings";
import { Choice, TextField } from "../ui/Fields";
import { Form } from "../ui/Form";
import { Loaded } from "../ui/Loaded";
import { Notice } from "../ui/Notice";
import { Section } from "../ui/Section";
import { useDisclosure } from "../ui/use-disclosure";
import type { FoundEndpoint, Inventory } from "../wire";
import { Checking } from "./Checking";
import { Step } from "./Step";
import { useChoosing } from "./use-choosing";

const ACCURATE_RECOGNISER = "parakeet-v3";

export function ExtrasStep(): ReactNode {
  const inUse = useQuery(queries.status).data?.dialog_model ?? null;
  const speech = useQuery(queries.speech).data;
  const inventory = useInventory();
  const hearsBetter = speech?.recogniser === ACCURATE_RECOGNISER;
  const words = t.setup.extras;
  return (
    <Step name="extras" words={words} done={inUse !== null || hearsBetter || Boolean(speech?.download)}>
      <Section title={words.dialog} hint={words.dialogHint}>
        {inUse === null ? (
          <Loaded query={inventory}>{(found) => <Dialog found={found} inventory={inventory} />}</Loaded>
        ) : (
          <InUse name={inUse} />
        )}
      </Section>
      {(hearsBetter || speech?.offer) && (
        <Section title={words.hearing}>
          {hearsBetter ? <InUse name={ACCURATE_RECOGNISER} /> : <BetterHearing />}
        </Section>
      )}
    </Step>
  );
}

function InUse({ name }: { name: string }): ReactNode {
  return (
    <p className="panel padded row" role="status">
      <b className="grow">{name}</b>
      <span className="badge tone-green">{t.setup.inUse}</span>
    </p>
  );
}

function Dialog({ found, inventory }: { found: Inventory; inventory: Looking }): ReactNode {
  const choosing = useChoosing();
  const [adding, opener, close] = useDisclosure();
  const offers = choosing.current ? dialogChoices(found, choosing.current) : [];
  const words = t.setup.extras;
  return (
    <>
      {offers.length > 0 && (
        <ul className="panel divided">
          {offers.map(({ title, choice }) => (
            <li key={title} className="row" aria-label={title}>
              <div className="grow">
                <h3>
                  {title} <span className="muted small">{choice.models.dialog?.model}</span>
                </h3>
                <p className="muted small">
                  {billsOf({ ...choice, dev: null }, found)
                    .map(({ title, billing }) => t.models.billing[billing](title))
                    .join(" ")}{" "}
                  {isCli(choice.models.dialog) && words.slow}
                </p>
              </div>
              <button disabled={choosing.since !== null} onClick={() => choosing.choose(choice)}>
                {t.setup.use(title)}
              </button>
            </li>
          ))}
        </ul>
      )}
      <Checking choosing={choosing} />
      {found.endpoints.map(
        ({ name, title, problem }) =>
          problem && <Notice key={name} tone="orange" text={t.common.labelled(title, problem)} />,
      )}
      <div className="row">
        <button {...opener}>
          <KeyRound />
          {words.addKey}
        </button>
        <button disabled={inventory.busy} onClick={() => inventory.look({ local: true })}>
          <Radar />
          {t.models.lookLocally}
        </button>
      </div>
      {found.looked_locally && !found.endpoints.some(isLocalFind) && <Notice text={t.models.noneLocal} />}
      {adding && <NewKey services={found.endpoints} added={inventory.refetch} close={close} />}
    </>
  );
}

type KeyProps = { services: FoundEndpoint[]; added: () => Promise<void>; close: () => void };

/** The key is stored only once its service has taken it, so that a wrong one leaves nothing behind. */
function NewKey({ services, added, close }: KeyProps): ReactNode {
  const keyed = services.filter(({ key }) => key !== null);
  const [name, setName] = useState(keyed[0]?.name ?? "");
  const [secret, setSecret] = useState("");
  const service = keyed.find((service) => service.name === name);
  const save = async (): Promise<void> => {
    if (!service?.key) return;
    const { base_url, family, server, key } = service;
    const { problem } = await api.lookAtEndpoint({ base_url, family, server, key, secret: secret.trim() });
    if (problem) throw new Error(t.common.labelled(service.title, problem));
    await api.setKey({ name: key, value: secret }).then(added);
  };
  const words = t.setup.extras;
  return (
    <div className="panel padded">
      <Form submitLabel={t.common.add} incomplete={secret.trim() === ""} save={save} close={close}>
        <div className="binding">
          <Choice
            label={words.service}
            options={Object.fromEntries(keyed.map(({ name, title }) => [name, title]))}
            value={name}
            set={setName}
          />
          <TextField label={words.key} type="password" autoFocus {...AS_TYPED} value={secret} set={setSecret} />
        </div>
        <p className="muted small">{words.keyHint}</p>
      </Form>
    </div>
  );
}
