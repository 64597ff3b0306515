import type { ReactNode } from "react";
import { t } from "../strings";
import { Fact } from "../ui/Facts";
import "./devices.css";

/** Both screens set these in the same way, since the user compares them by eye. */
export function PairingCode({ code }: { code: string }): ReactNode {
  return <p className="pairing-code">{`${code.slice(0, 3)} ${code.slice(3)}`}</p>;
}

export function Fingerprint({ value, hint }: { value: string; hint: string }): ReactNode {
  const bytes = value.toUpperCase().match(/[0-9A-F]{2}/g) ?? [];
  return (
    <dl className="facts">
      <Fact label={t.devices.fingerprint}>
        <p className="fingerprint path">{bytes.join(" ")}</p>
        <p className="muted small">{hint}</p>
      </Fact>
    </dl>
  );
}
