import { ArrowUp } from "lucide-react";
import type { KeyboardEvent, ReactNode, SyntheticEvent } from "react";
import { call } from "../call/call";
import { useCall } from "../call/store";
import { t } from "../strings";

function send(event: SyntheticEvent): void {
  event.preventDefault();
  call.sendDraft();
}

function sendOnEnter(event: KeyboardEvent): void {
  // While an input method composes, Enter picks a candidate.
  if (event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing) send(event);
}

function type(draft: string): void {
  // Someone who is typing is not silent.
  call.stopCountdown();
  useCall.setState({ draft });
}

export function Composer(): ReactNode {
  const draft = useCall((state) => state.draft);
  const offline = useCall((state) => state.connection !== "open");
  return (
    <form className="composer" onSubmit={send}>
      <textarea
        rows={1}
        aria-label={t.talk.input}
        placeholder={t.talk.placeholder}
        enterKeyHint="send"
        value={draft}
        onChange={({ target }) => type(target.value)}
        onKeyDown={sendOnEnter}
      />
      <button className="primary icon-only" aria-label={t.talk.send} disabled={offline || draft.trim() === ""}>
        <ArrowUp />
      </button>
    </form>
  );
}
