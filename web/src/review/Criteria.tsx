import { Circle, CircleCheck, CircleHelp, CircleX, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../strings";
import { Prose } from "../ui/Prose";
import { Section } from "../ui/Section";
import type { Criterion, FileDiff, Review } from "../wire";
import { Outcome } from "./Checks";
import { FileLink } from "./FileLink";
import { standingOf } from "./standing";

const ICONS = {
  not_met: TriangleAlert,
  passed: CircleCheck,
  failed: CircleX,
  excused: TriangleAlert,
  claimed: Circle,
  unknown: CircleHelp,
};
const TONES = { not_met: "red", passed: "green", failed: "red", excused: "orange", claimed: "gray", unknown: "orange" };

export function Criteria({ review }: { review: Review }): ReactNode {
  if (review.criteria.length === 0) return null;
  const rank = (criterion: Criterion): number => (standingOf(criterion, review.verify) === "not_met" ? 0 : 1);
  const unmetFirst = review.criteria.toSorted((a, b) => rank(a) - rank(b));
  return (
    <Section title={t.pack.acceptance}>
      <ol className="criteria panel divided">
        {unmetFirst.map((criterion, index) => (
          <Entry key={index} criterion={criterion} review={review} />
        ))}
      </ol>
    </Section>
  );
}

function Entry({ criterion, review: { verify, files } }: { criterion: Criterion; review: Review }): ReactNode {
  const standing = standingOf(criterion, verify);
  const Icon = ICONS[standing];
  const { text, basis, checks, output, claim } = criterion;
  return (
    <li className={standing}>
      <div className={`criterion ${standing} tone-${TONES[standing]}`}>
        <Icon />
        <div>
          <h3 className="verbatim">
            <Prose text={text} />
          </h3>
          <p className="small">{t.criteria.standings[standing]}</p>
        </div>
      </div>
      <div className="evidence">
        {verify
          .filter(({ name, passed }) => checks.includes(name) && (basis === "check" || !passed))
          .map((result, index) => (
            <p key={index} className="row">
              <code>{result.name}</code>
              <Outcome result={result} />
            </p>
          ))}
        {basis !== "check" && checks.length > 0 && <p className="muted small">{t.criteria.saysMore(checks)}</p>}
        {output.length > 0 && (
          <figure>
            <figcaption className="muted small">{t.criteria.output}</figcaption>
            <pre>{output.join("\n")}</pre>
          </figure>
        )}
        <Files label={t.criteria.changed} paths={criterion.files} files={files} />
        {claim && (
          <div className={`hollow ${claim.verdict}`}>
            <p className="small muted">
              {t.criteria.claim} <strong>{t.criteria.verdicts[claim.verdict]}</strong>
            </p>
            <p className="verbatim">{claim.text}</p>
            <Files label={t.criteria.pointsTo} paths={claim.files} files={files} />
          </div>
        )}
        {standing === "unknown" && checks.length === 0 && <p className="muted small">{t.criteria.noEvidence}</p>}
      </div>
    </li>
  );
}

function Files({ label, paths, files }: { label: string; paths: string[]; files: FileDiff[] }): ReactNode {
  if (paths.length === 0) return null;
  return (
    <p className="row small">
      <span className="muted">{label}</span>
      {paths.map((path) => (
        <FileLink key={path} path={path} files={files} />
      ))}
    </p>
  );
}
