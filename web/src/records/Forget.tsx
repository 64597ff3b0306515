import { useQuery } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { useEffect, useRef, useState, type ReactNode } from "react";
import { create } from "zustand";
import { api } from "../api/client";
import { queries, useWrite } from "../api/queries";
import { goTo } from "../route";
import { t } from "../strings";
import { Loaded } from "../ui/Loaded";
import { Failure } from "../ui/Notice";
import type { ForgetPlan, Forgotten } from "../wire";
import { dropDrafts } from "./drafts";
import { Kept, Mentioned, Paths } from "./Mentions";

/** `leaveTo` is where to go from a page that shows nothing but this record. */
type Doomed = { id: string; leaveTo?: string };

/** The dialog belongs to the shell, since its result outlasts the row that opened it. */
const useDoomed = create<{ doomed: Doomed | null }>(() => ({ doomed: null }));

export function ForgetButton({ compact, label, ...doomed }: Doomed & { compact?: boolean; label?: string }): ReactNode {
  return (
    <button className={compact ? "quiet compact" : "quiet"} onClick={() => useDoomed.setState({ doomed })}>
      <Trash2 />
      {label ?? t.forget.ask}
    </button>
  );
}

export function ForgetDialog(): ReactNode {
  const { doomed } = useDoomed();
  return doomed && <Question {...doomed} />;
}

function Question({ id, leaveTo }: Doomed): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const wayOut = useRef<HTMLButtonElement>(null);
  const [also, setAlso] = useState<string[]>([]);
  const forget = useWrite(async () => {
    const forgotten = await api.forget(id, { also });
    dropDrafts(id);
    if (leaveTo) goTo(leaveTo);
    return forgotten;
  });
  const { data: result, isPending } = forget;
  const plan = useQuery({ ...queries.forgetPlan(id), enabled: !isPending && !result });
  useEffect(() => {
    if (!dialog.current?.open) dialog.current?.showModal();
    if (!isPending) wayOut.current?.focus({ preventScroll: true });
  }, [isPending]);
  return (
    <dialog
      ref={dialog}
      className="panel padded"
      aria-label={t.forget.ask}
      onCancel={(event) => isPending && event.preventDefault()}
      onClose={() => useDoomed.setState({ doomed: null })}
    >
      <fieldset className="stack" disabled={isPending}>
        <h2 aria-live="polite">{result ? t.forget.done : t.forget.question}</h2>
        {result ? (
          <Result {...result} />
        ) : (
          <Loaded query={plan}>{(plan) => <Plan plan={plan} also={also} setAlso={setAlso} />}</Loaded>
        )}
        <Failure error={forget.error} />
        <div className="row">
          {!result && (
            <button className="danger" disabled={!plan.isSuccess} onClick={() => forget.mutate()}>
              {isPending ? t.forget.working : t.forget.confirm}
            </button>
          )}
          <button ref={wayOut} onClick={() => dialog.current?.close()}>
            {result ? t.common.close : t.forget.keep}
          </button>
        </div>
      </fieldset>
    </dialog>
  );
}

type PlanProps = { plan: ForgetPlan; also: string[]; setAlso: (ids: string[]) => void };

function Plan({ plan: { title, task, elsewhere, copies }, also, setAlso }: PlanProps): ReactNode {
  return (
    <>
      <blockquote className="verbatim">{title}</blockquote>
      {elsewhere.length > 0 && (
        <fieldset className="stack mentions">
          <legend>
            <strong>{t.forget.elsewhere}</strong>
          </legend>
          {elsewhere.map((mention) => (
            <label key={mention.id} className="choice">
              <input
                type="checkbox"
                checked={also.includes(mention.id)}
                onChange={({ target }) =>
                  setAlso(target.checked ? [...also, mention.id] : also.filter((id) => id !== mention.id))
                }
              />
              <Mentioned mention={mention} />
            </label>
          ))}
        </fieldset>
      )}
      <p>{t.forget.warning}</p>
      {task !== null && <p>{t.forget.task}</p>}
      <Paths title={t.forget.copies} paths={copies} />
    </>
  );
}

function Result({ remaining, kept, copies }: Forgotten): ReactNode {
  return (
    <>
      <p>{t.forget.gone}</p>
      <Kept title={t.forget.kept} mentions={kept} />
      <Paths title={t.forget.remaining} paths={remaining} />
      <Paths title={t.forget.copies} paths={copies} />
    </>
  );
}
