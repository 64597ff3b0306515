import { Check, X } from "lucide-react";
import type { ReactNode } from "react";
import { longDate } from "../format";
import { Actions } from "../records/Actions";
import { useChange } from "../records/hooks";
import type { RecordOf } from "../records/kinds";
import { Row } from "../records/Row";
import { t } from "../strings";
import { onPhone } from "../surface";
import { Failure } from "../ui/Notice";

/** A to-do that is no longer open. `children` say where it belongs. */
export function Finished({ record, children }: { record: RecordOf<"obligation">; children?: ReactNode }): ReactNode {
  const { id, title, status, resolution, updated_at } = record;
  const change = useChange(id);
  const words = t.obligation;
  return (
    <Row
      title={title}
      mark={resolution === "done" ? <Check /> : <X />}
      aside={
        <button
          className="compact"
          aria-label={t.common.labelled(words.reopen, title)}
          disabled={change.isPending}
          onClick={() => change.mutate({ status: "open" })}
        >
          {words.reopen}
        </button>
      }
      actions={onPhone ? undefined : (close) => <Actions record={record} changes={[]} close={close} />}
    >
      <p className="verbatim">{title}</p>
      <p className="meta">
        <span>
          {resolution ? words.resolutions[resolution] : words.statuses[status]} · {longDate(updated_at)}
        </span>
        {children}
      </p>
      <Failure error={change.error} />
    </Row>
  );
}
