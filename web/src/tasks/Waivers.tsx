import type { ReactNode } from "react";
import { api } from "../api/client";
import { useWrite } from "../api/queries";
import { asTyped, shellLine } from "../format";
import { t } from "../strings";
import { Failure, Notice } from "../ui/Notice";
import type { Review } from "../wire";

/** Each check that holds the task back, and the way past it. */
export function Waivers({ review: { task, verify } }: { review: Review }): ReactNode {
  const waive = useWrite((check: string) => api.waive(task.id, { check }));
  if (!task.may_waive) return null;
  return (
    <>
      {verify
        .filter(({ passed, excuse }) => !passed && excuse === null)
        .map(({ name, argv }, index) => (
          <Notice key={index} text={t.checks.waiveHint(asTyped({ argv }))}>
            <button
              aria-label={t.checks.waiveNamed(name)}
              disabled={waive.isPending}
              onClick={() => waive.mutate(verify.filter((it) => it.name === name).length > 1 ? shellLine(argv) : name)}
            >
              {t.checks.waive}
            </button>
          </Notice>
        ))}
      <Failure error={waive.error} />
    </>
  );
}
