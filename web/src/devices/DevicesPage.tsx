import { useQuery } from "@tanstack/react-query";
import { Smartphone } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../api/client";
import { queries, useWrite } from "../api/queries";
import { shortTime } from "../format";
import { t } from "../strings";
import { Copyable } from "../ui/Copyable";
import { EditableName } from "../ui/EditableName";
import { Loaded } from "../ui/Loaded";
import { Failure } from "../ui/Notice";
import { Page } from "../ui/Page";
import { Section } from "../ui/Section";
import { useDisclosure } from "../ui/use-disclosure";
import type { Device, PairingRequest } from "../wire";
import { PairingCode } from "./Codes";
import { Invite } from "./Invite";

export function DevicesPage(): ReactNode {
  const words = t.devices;
  return (
    <Page title={t.nav.pages.devices} subtitle={words.subtitle}>
      <Loaded query={useQuery(queries.devices)}>
        {({ lan, devices, request }) => (
          <>
            {request ? <Request key={request.id} request={request} /> : lan ? <Invite lan={lan} /> : <NotServing />}
            <Section title={words.paired}>
              {devices.length === 0 ? (
                <p className="panel padded muted">{words.none}</p>
              ) : (
                <ul className="panel divided">
                  {devices.map((device) => (
                    <Paired key={device.id} device={device} />
                  ))}
                </ul>
              )}
            </Section>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function NotServing(): ReactNode {
  return (
    <section className="panel padded stack">
      <h2>{t.devices.off}</h2>
      <p className="muted">{t.devices.offHint}</p>
      <Copyable command="wilco up --lan" />
    </section>
  );
}

function Request({ request: { id, name, address, code } }: { request: PairingRequest }): ReactNode {
  const answer = useWrite((accept: boolean) => api.answerPairing(id, { accept }));
  const words = t.devices;
  return (
    <section className="pairing-request panel padded stack" aria-label={words.request}>
      <h2 role="alert">{words.wants(name, address)}</h2>
      <PairingCode code={code} />
      <p className="muted">{words.compareCode}</p>
      <fieldset className="row" disabled={answer.isPending}>
        <button className="primary" onClick={() => answer.mutate(true)}>
          {words.confirm}
        </button>
        <button onClick={() => answer.mutate(false)}>{words.refuse}</button>
      </fieldset>
      <Failure error={answer.error} />
    </section>
  );
}

function Paired({ device: { id, name, paired_at, seen_at } }: { device: Device }): ReactNode {
  const [asking, opener, close] = useDisclosure();
  const revoke = useWrite(() => api.revoke(id));
  const words = t.devices;
  return (
    <li className="stack">
      <div className="row">
        <span className="zone-icon tone-gray">
          <Smartphone />
        </span>
        <div className="grow">
          <EditableName as="h3" name={name} rename={(name) => api.renameDevice(id, { name })} />
          <p className="muted small">{words.history(shortTime(paired_at), seen_at && shortTime(seen_at))}</p>
        </div>
        <button aria-label={words.revokeNamed(name)} {...opener}>
          {words.revoke}
        </button>
      </div>
      {asking && (
        <fieldset className="row" disabled={revoke.isPending}>
          <p className="grow">{words.revokeQuestion}</p>
          <button className="danger" onClick={() => revoke.mutate()}>
            {words.revokeNow}
          </button>
          <button onClick={close}>{t.common.cancel}</button>
        </fieldset>
      )}
      <Failure error={revoke.error} />
    </li>
  );
}
