import { useMutation, useQuery } from "@tanstack/react-query";
import { Fingerprint, GitCompareArrows } from "lucide-react";
import { useState, type ReactNode } from "react";
import { api } from "../api/client";
import { queries, useWrite } from "../api/queries";
import { signAndMerge } from "../passkeys/ceremonies";
import { Added, Enrol } from "../passkeys/Enrol";
import { t } from "../strings";
import { Codes, Fact } from "../ui/Facts";
import { Loaded } from "../ui/Loaded";
import { Failure, Notice } from "../ui/Notice";
import type { MergePlan, Task } from "../wire";
import { showIfJustApproved } from "./approve";
import { useMessage } from "./use-message";

type Props = { task: Task; plan: MergePlan; checkAgain: () => Promise<unknown> };

export function SignAndMerge({ task, plan, checkAgain }: Props): ReactNode {
  const passkeys = useQuery(queries.passkeys);
  const [message, setMessage] = useMessage(`message.${task.id}`, plan.message);
  const [isAdded, setIsAdded] = useState(false);
  const merge = useWrite(() => signAndMerge(task.id, { tree: plan.tree, message }));
  const check = useMutation({ mutationFn: checkAgain, onSuccess: () => merge.reset() });
  const again = (
    <button disabled={check.isPending || merge.isPending} onClick={() => check.mutate()}>
      {t.merge.checkAgain}
    </button>
  );
  if (plan.target_moved) {
    return (
      <>
        <Failure error={merge.error} />
        <Combine task={task.id} target={plan.target}>
          {again}
        </Combine>
      </>
    );
  }
  return (
    <>
      <p>
        {t.pack.target} <code>{plan.target}</code>
      </p>
      <label>
        {t.merge.message}
        <textarea
          className="commit-message"
          rows={5}
          readOnly={merge.isPending}
          value={message}
          onChange={({ target }) => setMessage(target.value)}
        />
      </label>
      {message !== plan.message && (
        <p>
          <button className="link" disabled={merge.isPending} onClick={() => setMessage(null)}>
            {t.merge.suggested}
          </button>
        </p>
      )}
      {plan.warnings.map((warning, index) => (
        <Notice key={index} tone="orange" text={warning} />
      ))}
      {plan.obstacle && (
        <Notice tone="red" text={plan.obstacle}>
          {again}
        </Notice>
      )}
      {!(plan.obstacle && merge.error?.message.includes(plan.obstacle)) && <Failure error={merge.error} />}
      <Loaded query={passkeys}>
        {({ length }) => (
          <div className="signing stack" data-task={task.id} ref={showIfJustApproved}>
            {isAdded && <Added />}
            {length === 0 ? (
              <Enrol first added={() => setIsAdded(true)} />
            ) : (
              <div className="row">
                <button
                  className="primary"
                  disabled={merge.isPending || plan.obstacle !== null || message.trim() === ""}
                  onClick={() => merge.mutate()}
                >
                  <Fingerprint />
                  {merge.isPending ? t.passkeys.waiting : t.merge.sign}
                </button>
                <p className="muted small grow">{t.merge.signHint}</p>
                {plan.obstacle === null && again}
              </div>
            )}
          </div>
        )}
      </Loaded>
      <details>
        <summary className="muted small">{t.merge.details}</summary>
        <Signed task={task} plan={plan} />
      </details>
    </>
  );
}

/** What the signature covers, and what git will do with it. */
function Signed({ task, plan }: { task: Task; plan: MergePlan }): ReactNode {
  return (
    <dl className="facts">
      <Fact label={t.proof.task}>
        <code>{task.id}</code> · {t.tasks.round(task.round)}
      </Fact>
      <Fact label={t.proof.tree}>
        <code>{plan.tree}</code>
      </Fact>
      <Fact label={t.merge.hooks} half>
        {plan.hooks.length > 0 ? <Codes items={plan.hooks} /> : t.merge.noHooks}
      </Fact>
      <Fact label={t.merge.gitSignature} half>
        {t.merge.gitSigns(plan.signs)}
      </Fact>
    </dl>
  );
}

function Combine({ task, target, children }: { task: string; target: string; children: ReactNode }): ReactNode {
  const combine = useWrite(api.combine);
  return (
    <>
      <Notice tone="orange" text={t.merge.moved(target)} />
      <Failure error={combine.error} />
      <div className="row">
        <button className="primary" disabled={combine.isPending} onClick={() => combine.mutate(task)}>
          <GitCompareArrows />
          {t.merge.combine}
        </button>
        {children}
      </div>
    </>
  );
}
