import { useState } from "react";
import { useDraft } from "../ui/use-draft";

export type VerdictForm = "changes" | "void" | null;

export type Verdict = {
  form: VerdictForm;
  open: (form: VerdictForm) => void;
  changes: string;
  setChanges: (text: string) => void;
  /** Opens the request for changes with this line added to what is typed there. */
  prefill: (line: string) => void;
};

/** The open form and the request for changes, which outlast the task's changes of state. */
export function useVerdict(task: string): Verdict {
  const [form, open] = useState<VerdictForm>(null);
  const [changes, setChanges] = useDraft(`changes.${task}`);
  const prefill = (line: string): void => {
    if (!changes.includes(line)) setChanges(`${changes.trimEnd()}\n${line}`.trimStart());
    open("changes");
  };
  return { form, open, changes, setChanges, prefill };
}
