import type { ReactNode } from "react";
import { t } from "../strings";
import { Fact } from "../ui/Facts";
import type { Review } from "../wire";

const DIGESTS = ["base", "commit", "tree", "pack_digest", "verify_digest"] as const;

export function Proof({ proof }: Pick<Review, "proof">): ReactNode {
  if (!proof) return null;
  return (
    <details className="panel">
      <summary>{t.proof.title}</summary>
      <div className="padded stack">
        <p className="muted small">{t.proof.hint}</p>
        <dl className="facts">
          <Fact label={t.proof.task} half>
            <code>{proof.task}</code> · {t.tasks.round(proof.round)}
          </Fact>
          <Fact label={t.proof.settled} half>
            <time dateTime={proof.settled_at}>{new Date(proof.settled_at).toLocaleString(t.locale)}</time>
          </Fact>
          {DIGESTS.map((name) => (
            <Fact key={name} label={t.proof[name]}>
              <code>{proof[name]}</code>
            </Fact>
          ))}
          {proof.excused.length > 0 && (
            <Fact label={t.proof.excused}>
              {proof.excused.map((check, index) => (
                <p key={index}>{t.checks.excused(check)}</p>
              ))}
            </Fact>
          )}
          <Fact label={t.proof.log_cursor}>{proof.log_cursor}</Fact>
        </dl>
      </div>
    </details>
  );
}
