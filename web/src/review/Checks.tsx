import type { ReactNode } from "react";
import { t } from "../strings";
import { Codes, Command, Fact } from "../ui/Facts";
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
    <details className="panel" open={result?.passed === false && result.excuse === null}>
      <summary>
        <span className="grow">
          <Command command={check} />
        </span>
        {result ? <Outcome result={result} /> : <span className="badge tone-gray">{t.tasks.notRun}</span>}
        {base && <span className="muted small">{t.tasks.onBase(base.passed, base.passed === result?.passed)}</span>}
      </summary>
      {result && <Comparison result={result} />}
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

/** The failing tests by name, set against the base. */
function Comparison({ result: { failing, on_base } }: { result: VerifyResult }): ReactNode {
  if (!on_base) return null;
  const added = new Set(on_base.new_failures);
  const lists = [
    [t.checks.newFailures, on_base.new_failures],
    [t.checks.missing, on_base.missing],
    [t.checks.oldFailures, on_base.passed ? [] : failing.filter((test) => !added.has(test))],
  ] as const;
  const filled = lists.filter(([, tests]) => tests.length > 0);
  if (filled.length === 0) return null;
  return (
    <dl className="facts padded">
      {filled.map(([label, tests]) => (
        <Fact key={label} label={label}>
          <Codes items={tests} />
        </Fact>
      ))}
    </dl>
  );
}

export function Outcome({ result }: { result: VerifyResult }): ReactNode {
  return (
    <span className="row">
      <span className={`badge tone-${result.passed ? "green" : result.excuse ? "orange" : "red"}`}>
        {result.passed
          ? t.tasks.passed
          : result.excuse
            ? t.checks.excuses[result.excuse]
            : t.tasks.failed(result.exit_code)}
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
