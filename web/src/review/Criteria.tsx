import { Circle, CircleCheck, CircleHelp, CircleX } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../strings";
import { Prose } from "../ui/Prose";
import { Section } from "../ui/Section";
import type { Criterion, FileDiff, Review } from "../wire";
import { Outcome } from "./Checks";
import { FileLink } from "./FileLink";
import { standingOf } from "./standing";

const ICONS = { passed: CircleCheck, failed: CircleX, claimed: Circle, unknown: CircleHelp };
const TONES = { passed: "green", failed: "red", claimed: "gray", unknown: "orange" };

export function Criteria({ review }: { review: Review }): ReactNode {
  if (review.criteria.length === 0) return null;
  return (
    <Section title={t.pack.acceptance}>
      <ol className="criteria panel divided">
        {review.criteria.map((criterion, index) => (
          <Entry key={index} criterion={criterion} review={review} />
        ))}
      </ol>
    </Section>
  );
}

function Entry({ criterion, review: { verify, files } }: { criterion: Criterion; review: Review }): ReactNode {
  const standing = standingOf(criterion, verify);
  const Icon = ICONS[standing];
  const { text, checks, output, claim } = criterion;
  return (
    <li>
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
          .filter(({ name }) => checks.includes(name))
          .map((result, index) => (
            <p key={index} className="row">
              <code>{result.name}</code>
              <Outcome result={result} />
            </p>
          ))}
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
        {standing === "unknown" && <p className="muted small">{t.criteria.noEvidence}</p>}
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
