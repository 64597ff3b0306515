import { Check, Mic } from "lucide-react";
import { useEffect, type KeyboardEvent, type ReactNode, type SyntheticEvent } from "react";
import { useWrite } from "../api/queries";
import { call } from "../call/call";
import { joinWords } from "../call/conversation";
import { useCall } from "../call/store";
import { Meter } from "../shell/Meter";
import { t } from "../strings";
import { TextArea } from "../ui/Fields";
import { Failure } from "../ui/Notice";
import { useHearing } from "./use-hearing";

type Props = { words: { label: string; example: string; submit: string }; send: (text: string) => Promise<unknown> };

/** One request, typed or spoken. Spoken words land in the field, so that a misheard name can be corrected. */
export function Dictation({ words, send }: Props): ReactNode {
  const { draft, holding, conversation, browser } = useCall();
  const { phase, canListen } = useHearing();
  useEffect(() => () => call.leave(), []);
  const write = useWrite(() => send(draft.trim()).then(() => useCall.setState({ draft: "" })));
  const disabled = holding || write.isPending || draft.trim() === "";
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    if (!disabled) write.mutate();
  };
  const submitOnEnter = (event: KeyboardEvent): void => {
    if (event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing) submit(event);
  };
  const last = conversation.entries.at(-1);
  const caption = holding ? joinWords(last?.kind === "user" ? last.caption : "", browser.caption) : "";
  return (
    <form className="dictation panel padded stack" onSubmit={submit}>
      <TextArea
        label={words.label}
        placeholder={words.example}
        rows={3}
        readOnly={holding}
        value={joinWords(draft, caption)}
        set={(draft) => useCall.setState({ draft })}
        onKeyDown={submitOnEnter}
      />
      <Failure error={write.error} />
      <div className="row">
        <button
          type="button"
          disabled={!holding && !canListen}
          onClick={() => (holding ? call.stopTalking("edit") : call.startTalking({ latched: true }))}
        >
          {holding ? <Check /> : <Mic />}
          {holding ? t.call.endTurn : t.setup.sayIt}
        </button>
        <div className="call-state" data-phase={phase}>
          {holding && <Meter />}
        </div>
        <button className="primary" disabled={disabled}>
          {words.submit}
        </button>
      </div>
    </form>
  );
}
