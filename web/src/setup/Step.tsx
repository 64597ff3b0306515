import { ArrowLeft, ArrowRight } from "lucide-react";
import type { ReactNode } from "react";
import { useCall } from "../call/store";
import { links } from "../route";
import { t } from "../strings";
import { Notice } from "../ui/Notice";
import { leaveSetup, STEPS, type StepName } from "./progress";

type Props = {
  name: StepName;
  words: { title: string; lead: string };
  /** Its job is done, so going on is no skip. */
  done: boolean;
  children: ReactNode;
};

export function Step({ name, words, done, children }: Props): ReactNode {
  // In full, and not as a banner: a blocked microphone takes more than a line to explain.
  const problem = useCall((state) => state.problem);
  const place = STEPS.indexOf(name);
  const [before, after] = [STEPS[place - 1], STEPS[place + 1]];
  return (
    <>
      <section className="step">
        <div>
          <p className="muted small">{t.setup.place(place + 1, STEPS.length)}</p>
          <h1>{words.title}</h1>
          <p className="lead muted">{words.lead}</p>
        </div>
        {problem && <Notice tone="red" text={problem} />}
        {children}
      </section>
      <footer className="row">
        {before && (
          <a className="button quiet" href={links.setupStep(before)}>
            <ArrowLeft />
            {t.setup.back}
          </a>
        )}
        <a
          className={done ? "onward button primary" : "onward button"}
          href={after ? links.setupStep(after) : links.talk}
          onClick={after ? undefined : leaveSetup}
        >
          {done ? t.setup.next : t.setup.skip}
          <ArrowRight />
        </a>
      </footer>
    </>
  );
}
