import type { ReactNode } from "react";
import { shellLine } from "../format";
import { t } from "../strings";
import type { VerifyResult } from "../wire";

/** Both lists follow the order of the pack's verify commands. */
export function Checks({ results, onBase }: { results: VerifyResult[]; onBase: VerifyResult[] }): ReactNode {
  const checks = results.length > 0 ? results : onBase;
  return (
    <section className="stack" aria-label={t.tasks.verify}>
      <h2>{t.tasks.verify}</h2>
      {checks.length === 0 && <p className="muted">{t.tasks.verifyNone}</p>}
      {checks.map((check, index) => (
        <Check key={index} check={check} result={results[index]} base={onBase[index]} />
      ))}
    </section>
  );
}

type Props = { check: VerifyResult; result: VerifyResult | undefined; base: VerifyResult | undefined };

function Check({ check, result, base }: Props): ReactNode {
  return (
    <details className="panel" open={result?.passed === false}>
      <summary>
        <span className="grow">
          {check.name} <code>{shellLine(check.argv)}</code>
        </span>
        {base && <span className="muted small">{t.tasks.onBase(base.passed)}</span>}
        {result ? <Outcome result={result} /> : <span className="badge tone-gray">{t.tasks.notRun}</span>}
      </summary>
      {result && <Output result={result} />}
      {base && (
        <>
          <p className="base-output muted small">{t.tasks.baseOutput}</p>
          <Output result={base} />
        </>
      )}
    </details>
  );
}

export function Outcome({ result }: { result: VerifyResult }): ReactNode {
  return (
    <span className="row">
      <span className={`badge tone-${result.passed ? "green" : "red"}`}>
        {result.passed ? t.tasks.passed : t.tasks.failed(result.exit_code)}
      </span>
      <span className={result.tests ? "small" : "muted small"}>
        {result.tests ? t.checks.counts(result.tests) : t.checks.noCount}
      </span>
    </span>
  );
}

function Output({ result }: { result: VerifyResult }): ReactNode {
  return (
    <pre className="output" tabIndex={0}>
      {result.output || t.tasks.noOutput}
    </pre>
  );
}
