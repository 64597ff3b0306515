import { Download } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Fingerprint } from "../devices/Codes";
import { t } from "../strings";
import { Choice } from "../ui/Fields";

/** How to have the phone trust Wilco's authority. */
export function Trust({ fingerprint, open }: { fingerprint: string; open: boolean }): ReactNode {
  const [system, setSystem] = useState<"ios" | "android">(navigator.userAgent.includes("Android") ? "android" : "ios");
  const words = t.pairing.trust;
  return (
    <details className="panel" open={open}>
      <summary>
        <h2>{words.title}</h2>
      </summary>
      <div className="padded stack">
        <p className="muted small">{words.why}</p>
        <Choice label={words.system} options={words.systems} value={system} set={setSystem} />
        <a className="button" href="/certificate">
          <Download />
          {words.download}
        </a>
        <ol className="guide">
          {words.steps[system].map((step) => (
            <li key={step}>{step}</li>
          ))}
        </ol>
        <Fingerprint value={fingerprint} hint={words.compare} />
      </div>
    </details>
  );
}
