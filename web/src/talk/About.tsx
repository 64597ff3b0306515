import { useQuery } from "@tanstack/react-query";
import { useEffect, type ReactNode } from "react";
import { queries } from "../api/queries";
import { call } from "../call/call";
import { useCall } from "../call/store";
import { useFocusOptions } from "../ledger/use-focus-options";
import { useProjectOptions } from "../records/hooks";
import { t } from "../strings";
import { Choice } from "../ui/Fields";

/** Whose memory the talk uses, and under which Focus item its notes go. */
export function About(): ReactNode {
  const { project, focus } = useCall((state) => state.conversation.about);
  const words = t.talk.about;
  const { "": none, ...projects } = useProjectOptions(words.none);
  const focuses = useFocusOptions(words.none);
  const { isSuccess, isFetching } = useQuery(queries.shelf("focuses"));
  // One that was closed, undone or forgotten would show as "None", and still be sent with each note.
  const isGone = focus !== null && isSuccess && !isFetching && !(focus in focuses);
  useEffect(() => {
    if (isGone) call.talkAbout({ focus: null });
  }, [isGone]);
  const projectCount = Object.keys(projects).length;
  const hasFocuses = Object.keys(focuses).length > 1;
  if (projectCount === 0 && !hasFocuses) return null;
  return (
    <div className="about" role="group" aria-label={words.label}>
      {projectCount > 0 && (
        <Choice
          label={words.project}
          // The only project is always the one in hand.
          options={projectCount > 1 ? { "": none, ...projects } : projects}
          value={project ?? ""}
          set={(id) => call.talkAbout({ project: id || null })}
        />
      )}
      {hasFocuses && (
        <Choice
          label={words.focus}
          options={focuses}
          value={focus ?? ""}
          set={(id) => call.talkAbout({ focus: id || null })}
        />
      )}
    </div>
  );
}
