import { QrCode } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import { api } from "../api/client";
import { useWrite } from "../api/queries";
import { timeOfDay } from "../format";
import { t } from "../strings";
import { Fact } from "../ui/Facts";
import { Choice } from "../ui/Fields";
import { Failure, Notice } from "../ui/Notice";
import type { Invitation, LanView } from "../wire";
import { Fingerprint } from "./Codes";

export function Invite({ lan }: { lan: LanView }): ReactNode {
  const invite = useWrite(api.invite);
  const words = t.devices;
  return (
    <section className="panel padded stack" aria-label={words.invite}>
      <div className="row">
        <div className="grow">
          <h2>{words.invite}</h2>
          <p className="muted small">{words.inviteHint}</p>
        </div>
        <button
          className={invite.data ? undefined : "primary"}
          disabled={invite.isPending}
          onClick={() => invite.mutate()}
        >
          <QrCode />
          {invite.data ? words.newTicket : words.showTicket}
        </button>
      </div>
      <Failure error={invite.error} />
      {invite.data && <Ticket key={invite.data.ticket} invitation={invite.data} />}
      {lan.fingerprint && <Fingerprint value={lan.fingerprint} hint={words.compareFingerprint} />}
    </section>
  );
}

function Ticket({ invitation: { links, ticket, expires_at } }: { invitation: Invitation }): ReactNode {
  const origins = links.map(({ url }) => new URL(url).origin);
  const [origin, setOrigin] = useState(origins[0] ?? "");
  const [expired, setExpired] = useState(false);
  useEffect(() => {
    const expiry = setTimeout(() => setExpired(true), Date.parse(expires_at) - Date.now());
    return () => clearTimeout(expiry);
  }, [expires_at]);
  const words = t.devices;
  const link = links[origins.indexOf(origin)];
  if (expired || !link) return <Notice tone="orange" text={words.expired} />;
  return (
    <div className="ticket">
      <img src={`data:image/svg+xml,${encodeURIComponent(link.qr)}`} alt={words.qr(origin)} />
      <div className="stack grow">
        <dl className="facts">
          <Fact label={words.ticket}>
            <p className="pairing-code">{ticket}</p>
            <p className="muted small">{words.until(timeOfDay(expires_at))}</p>
          </Fact>
        </dl>
        <Choice
          label={words.address}
          options={Object.fromEntries(origins.map((each) => [each, each]))}
          value={origin}
          set={setOrigin}
        />
        {origins.length > 1 && <p className="muted small">{origin === origins[0] ? words.byName : words.byAddress}</p>}
      </div>
    </div>
  );
}
