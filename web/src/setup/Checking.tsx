import { LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../strings";
import { Elapsed } from "../ui/Elapsed";
import { Notice } from "../ui/Notice";
import type { Choosing } from "./use-choosing";

export function Checking({ choosing: { since, problems } }: { choosing: Choosing }): ReactNode {
  if (since === null)
    return problems.length > 0 && <Notice tone="red" text={[t.setup.failed, ...problems].join("\n")} />;
  return (
    <p className="row muted" role="status">
      <LoaderCircle className="spinning" />
      {t.setup.checking} <Elapsed since={since} />
    </p>
  );
}
