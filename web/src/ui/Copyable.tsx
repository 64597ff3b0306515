import { Check, Copy } from "lucide-react";
import { useState, type ReactNode } from "react";
import { t } from "../strings";
import { Notice } from "./Notice";

/** A command for the user's terminal. */
export function Copyable({ command }: { command: string }): ReactNode {
  const [tried, setTried] = useState<{ command: string; copied: boolean } | null>(null);
  const copied = tried?.command === command ? tried.copied : null;
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(command);
      setTried({ command, copied: true });
    } catch {
      setTried({ command, copied: false });
    }
  };
  return (
    <>
      <div className="copyable">
        <pre>{command}</pre>
        <button type="button" aria-live="polite" onClick={() => void copy()}>
          {copied ? <Check /> : <Copy />}
          {copied ? t.common.copied : t.common.copy}
        </button>
      </div>
      {copied === false && <Notice tone="red" text={t.common.copyFailed} />}
    </>
  );
}
