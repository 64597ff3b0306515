import { Plus } from "lucide-react";
import type { ReactNode, SyntheticEvent } from "react";
import { useWrite } from "../api/queries";
import { recall } from "../storage";
import { t } from "../strings";
import { Failure } from "./Notice";
import { useDraft } from "./use-draft";

type Props = {
  /** Under which the text is kept until it is added. */
  draft: string;
  label: string;
  placeholder?: string;
  submitLabel?: string;
  /** Another control says enough. */
  mayBeEmpty?: boolean;
  add: (text: string) => Promise<unknown>;
  /** Further controls, before the button. */
  children?: ReactNode;
};

/** One line that adds to a list. A refused text stays, and so does what was typed meanwhile. */
export function QuickAdd(props: Props): ReactNode {
  const { draft, label, placeholder = label, submitLabel = t.common.add, mayBeEmpty, add, children } = props;
  const [text, setText] = useDraft(draft);
  const write = useWrite(async () => {
    await add(text.trim());
    if ((recall("sessionStorage", draft) ?? text) === text) setText(null);
  });
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    write.mutate();
  };
  return (
    <>
      <form className="row" onSubmit={submit}>
        <input
          className="grow"
          aria-label={label}
          placeholder={placeholder}
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
        {children}
        <button disabled={write.isPending || (text.trim() === "" && !mayBeEmpty)}>
          <Plus />
          {submitLabel}
        </button>
      </form>
      <Failure error={write.error} />
    </>
  );
}
