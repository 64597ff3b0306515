import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { queries } from "../api/queries";
import { money, shortTime } from "../format";
import { t } from "../strings";
import { Fact } from "../ui/Facts";
import { Fold } from "../ui/Fold";
import { Failure } from "../ui/Notice";
import type { PackVersion } from "../wire";
import { Bullets, Points } from "./BriefFacts";

/** The digest of the pack on this card, and the versions before it. */
export function Versions({ card }: { card: string }): ReactNode {
  const { data: versions = [], error } = useQuery(queries.packVersions(card));
  const place = versions.findIndex((version) => version.card.id === card);
  return (
    <>
      <dl className="facts">
        <Fact label={t.pack.digest}>
          <p className="path muted digest">{versions[place]?.digest}</p>
        </Fact>
      </dl>
      {place < 0 && <Failure error={error} />}
      {place > 0 && (
        <Fold title={t.pack.earlier} count={place}>
          <ol className="divided">
            {versions
              .slice(0, place)
              .toReversed()
              .map((version) => (
                <Earlier key={version.card.id} version={version} />
              ))}
          </ol>
        </Fold>
      )}
    </>
  );
}

function Earlier({ version: { card, outcome, digest } }: { version: PackVersion }): ReactNode {
  if (card.kind !== "pack") return null;
  const { pack } = card;
  return (
    <li className="stack">
      <p className="muted small">
        {[t.pack.numbered(pack.version), shortTime(card.created_at), outcome && t.talk.outcomes[outcome]]
          .filter(Boolean)
          .join(" · ")}
      </p>
      <p className="verbatim">{pack.goal}</p>
      <dl className="facts small">
        <Fact label={t.pack.acceptance}>
          <Bullets lines={pack.acceptance} />
        </Fact>
        <Points points={pack.points} />
        <Fact label={t.pack.steps}>
          <Bullets lines={pack.steps.map(({ text }) => text)} />
        </Fact>
        {pack.allowances.length > 0 && (
          <Fact label={t.pack.allowances}>
            <Bullets lines={pack.allowances} />
          </Fact>
        )}
        <Fact label={t.pack.mode}>{t.pack.modes[pack.mode]}</Fact>
        <Fact label={t.pack.cap}>{money(pack.limits.cost, pack.limits.currency)}</Fact>
      </dl>
      <p className="path muted digest">{digest}</p>
    </li>
  );
}
