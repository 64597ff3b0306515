import type { ReactNode } from "react";
import { t } from "../strings";
import { Codes, Fact } from "../ui/Facts";
import type { Pack } from "../wire";

/** What holds the task's code, and what that can reach. */
export function Boundary({ pack: { confinement, hosts } }: { pack: Pack }): ReactNode {
  const words = t.pack.boundary;
  const named = [...hosts.model, ...hosts.allowed];
  return (
    <>
      <Fact label={t.pack.sandbox}>
        <p>{t.pack.sandboxes[confinement.sandbox]}</p>
        {confinement.boundary && <p className="muted small">{words.proven}</p>}
      </Fact>
      {confinement.boundary && (
        <Fact label={words.hosts}>
          {named.length > 0 && <Codes items={named} />}
          <details>
            <summary>{words.registries(hosts.registries.length)}</summary>
            <Codes items={hosts.registries} />
          </details>
        </Fact>
      )}
    </>
  );
}
