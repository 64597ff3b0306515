import { useMutation, useQuery } from "@tanstack/react-query";
import { LoaderCircle } from "lucide-react";
import { useEffect, type ReactNode, type SyntheticEvent } from "react";
import { pairingApi } from "../api/client";
import { PairingCode } from "../devices/Codes";
import { Switches } from "../preferences/Switches";
import { t } from "../strings";
import { TextField } from "../ui/Fields";
import { Loaded } from "../ui/Loaded";
import { Failure, Notice } from "../ui/Notice";
import { useDraft } from "../ui/use-draft";
import type { Claimed } from "../wire";
import { finishPairing, usePairing } from "./store";
import { Trust } from "./Trust";
import "./pairing.css";

const POLL_MS = 1000;

export function PairingPage({ revoked }: { revoked: boolean }): ReactNode {
  const { claimed, refused } = usePairing();
  const info = useQuery({ queryKey: ["pairing"], queryFn: pairingApi.info });
  const words = t.pairing;
  return (
    <main className="pairing page">
      <header className="stack">
        <img src="/icon.svg" alt="" />
        <h1>{words.title}</h1>
        <p className="muted">{words.subtitle}</p>
      </header>
      {claimed ? (
        <Waiting claimed={claimed} />
      ) : (
        <>
          {(refused || revoked) && <Notice tone="red" text={refused ? words.refused : words.revoked} />}
          <Loaded query={info}>
            {({ fingerprint }) => (
              <>
                {fingerprint && <Trust fingerprint={fingerprint} open={!revoked} />}
                <ClaimForm />
              </>
            )}
          </Loaded>
        </>
      )}
      <Switches />
    </main>
  );
}

function ClaimForm(): ReactNode {
  const ticket = usePairing((pairing) => pairing.ticket);
  const words = t.pairing;
  const [name, setName] = useDraft("device", /iPhone|iPad|Android/.exec(navigator.userAgent)?.[0] ?? words.someName);
  const claim = useMutation({
    mutationFn: pairingApi.claim,
    onSuccess: (claimed) => usePairing.setState({ claimed, ticket: "", refused: false }),
  });
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    claim.mutate({ ticket, name });
  };
  return (
    <form className="panel padded stack" onSubmit={submit}>
      <h2>{words.enter}</h2>
      <p className="muted small">{words.enterHint}</p>
      <TextField
        label={t.devices.ticket}
        placeholder="XXXX-XXXX-XXXX"
        autoCapitalize="characters"
        autoComplete="off"
        autoCorrect="off"
        spellCheck={false}
        value={ticket}
        set={(ticket) => usePairing.setState({ ticket })}
      />
      <TextField label={words.name} maxLength={60} value={name} set={setName} />
      <Failure error={claim.error} />
      <button className="primary" disabled={claim.isPending || ticket.trim() === "" || name.trim() === ""}>
        {words.pair}
      </button>
    </form>
  );
}

function Waiting({ claimed: { credential, code } }: { claimed: Claimed }): ReactNode {
  const { data, error } = useQuery({
    queryKey: ["pairing", credential],
    queryFn: () => pairingApi.progress({ credential }),
    refetchInterval: POLL_MS,
  });
  const withdraw = useMutation({
    mutationFn: () => pairingApi.withdraw({ credential }),
    onSuccess: () => usePairing.setState({ claimed: null }),
  });
  useEffect(() => {
    // The user's own withdrawal also reads as refused.
    if (withdraw.isPending || withdraw.isSuccess) return;
    if (data?.state === "paired") finishPairing(credential);
    if (data?.state === "refused") usePairing.setState({ claimed: null, refused: true });
  }, [data?.state, credential, withdraw.isPending, withdraw.isSuccess]);
  return (
    <section className="waiting panel padded stack" role="status">
      <h2>{t.pairing.confirm}</h2>
      <PairingCode code={code} />
      <p className="row muted small">
        <LoaderCircle className="spinning" />
        {t.pairing.waiting}
      </p>
      <Failure error={withdraw.error ?? error} />
      <button disabled={withdraw.isPending} onClick={() => withdraw.mutate()}>
        {t.common.cancel}
      </button>
    </section>
  );
}
