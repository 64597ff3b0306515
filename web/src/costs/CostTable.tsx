import type { ReactNode } from "react";
import { t } from "../strings";
import type { CostLine } from "../wire";
import { amountOf, inWords, KINDS } from "./kinds";

type Props = {
  title: string;
  column: string;
  lines: CostLine[];
  currency: string;
  name: (line: CostLine) => ReactNode;
};

export function CostTable({ title, column, lines, currency, name }: Props): ReactNode {
  const tokens = (count: number): string => count.toLocaleString(t.locale, { notation: "compact" });
  const none = (
    <span className="muted" role="img" aria-label={t.costs.none}>
      –
    </span>
  );
  return (
    <table className="cost-table" aria-label={title}>
      <thead>
        <tr>
          <th scope="col">{column}</th>
          {KINDS.map((kind) => (
            <th key={kind} scope="col">
              {t.costs.kinds[kind]}
            </th>
          ))}
          <th scope="col">{t.costs.tokens}</th>
        </tr>
      </thead>
      <tbody>
        {lines.map((line) => (
          <tr key={line.key ?? ""}>
            <th scope="row">{name(line)}</th>
            {KINDS.map((kind) => {
              const amount = amountOf(line, kind);
              return <td key={kind}>{amount === null ? none : inWords(amount, kind, currency)}</td>;
            })}
            <td>
              {line.input_tokens + line.output_tokens === 0
                ? none
                : `${line.estimated_calls > 0 ? "≈ " : ""}${tokens(line.input_tokens)} / ${tokens(line.output_tokens)}`}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
