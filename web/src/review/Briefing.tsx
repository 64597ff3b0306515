import { useQuery } from "@tanstack/react-query";
import { Volume2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import { queries } from "../api/queries";
import { call } from "../call/call";
import { useCall } from "../call/store";
import { t } from "../strings";
import { Loaded } from "../ui/Loaded";
import type { Layer } from "../wire";

/** What Wilco says about a task, in three layers. The text on screen is the text that is spoken. */
export function Briefing({ task, unfolded }: { task: string; unfolded: boolean }): ReactNode {
  const [toggled, setToggled] = useState<boolean | null>(null);
  const more = toggled ?? unfolded;
  return (
    <section className="briefing stack" aria-label={t.briefing.title}>
      <Loaded query={useQuery(queries.briefing(task))}>
        {(briefing) => (
          <>
            <Spoken task={task} layer="sentence" text={briefing.sentence} />
            {more && <Spoken task={task} layer="walkthrough" text={briefing.walkthrough} />}
            {more && <Spoken task={task} layer="decisions" text={briefing.decisions} />}
            <button className="link" aria-expanded={more} onClick={() => setToggled(!more)}>
              {more ? t.briefing.less : t.briefing.more}
            </button>
          </>
        )}
      </Loaded>
    </section>
  );
}

function Spoken({ task, layer, text }: { task: string; layer: Layer; text: string }): ReactNode {
  const offline = useCall((state) => state.connection !== "open");
  if (text === "") return null;
  return (
    <div className={`layer ${layer}`}>
      <p>{text}</p>
      <button aria-label={t.briefing.listenTo[layer]} disabled={offline} onClick={() => call.brief(task, layer)}>
        <Volume2 />
        <span>{t.briefing.listen}</span>
      </button>
    </div>
  );
}
