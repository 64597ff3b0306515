import { Trash2 } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";
import { create } from "zustand";
import { api } from "../api/client";
import { useWrite } from "../api/queries";
import { goTo } from "../route";
import { t } from "../strings";
import { Codes } from "../ui/Facts";
import { Failure } from "../ui/Notice";
import type { Forgotten, LedgerRecord, RecordBody } from "../wire";
import { eraseFromPage } from "./erase";
import { titleOf } from "./kinds";

/** `leaveTo` is where to go from a page that shows nothing but this record. */
type Doomed = { record: LedgerRecord; leaveTo?: string };

/** The dialog belongs to the shell, since its result outlasts the row that opened it. */
const useDoomed = create<{ doomed: Doomed | null }>(() => ({ doomed: null }));

export function ForgetButton({ compact, ...doomed }: Doomed & { compact?: boolean }): ReactNode {
  return (
    <button className={compact ? "quiet compact" : "quiet"} onClick={() => useDoomed.setState({ doomed })}>
      <Trash2 />
      {t.forget.ask}
    </button>
  );
}

function wordsIn(body: RecordBody): string[] {
  if (!("source" in body)) return [body.title];
  // What a hot word was misheard as is an ordinary word.
  const { quote, session } = body.source;
  return [titleOf(body), body.text, (session && quote) ?? ""];
}

async function forget({ record, leaveTo }: Doomed): Promise<Forgotten> {
  const versions = (await api.history(record.id)).flatMap(({ body }) => body ?? []);
  const forgotten = await api.forget(record.id);
  eraseFromPage(versions.flatMap(wordsIn), record.id);
  if (leaveTo) goTo(leaveTo);
  return forgotten;
}

export function ForgetDialog(): ReactNode {
  const { doomed } = useDoomed();
  return doomed && <Question doomed={doomed} />;
}

function Question({ doomed }: { doomed: Doomed }): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const wayOut = useRef<HTMLButtonElement>(null);
  const { data: result, error, isPending, mutate } = useWrite(forget);
  useEffect(() => {
    if (!dialog.current?.open) dialog.current?.showModal();
    if (!isPending) wayOut.current?.focus();
  }, [isPending]);
  return (
    <dialog
      ref={dialog}
      className="panel padded"
      aria-label={t.forget.ask}
      onCancel={(event) => isPending && event.preventDefault()}
      onClose={() => useDoomed.setState({ doomed: null })}
    >
      <div className="stack">
        <h2 aria-live="polite">{result ? t.forget.done : t.forget.question}</h2>
        {!result && <blockquote className="verbatim">{titleOf(doomed.record)}</blockquote>}
        <p>{result ? t.forget.gone : t.forget.warning}</p>
        {result && result.remaining.length > 0 && (
          <>
            <strong>{t.forget.remaining}</strong>
            <Codes items={result.remaining} />
          </>
        )}
        <Failure error={error} />
        <fieldset className="row" disabled={isPending}>
          {!result && (
            <button className="danger" onClick={() => mutate(doomed)}>
              {isPending ? t.forget.working : t.forget.confirm}
            </button>
          )}
          <button ref={wayOut} onClick={() => dialog.current?.close()}>
            {result ? t.common.close : t.forget.keep}
          </button>
        </fieldset>
      </div>
    </dialog>
  );
}
