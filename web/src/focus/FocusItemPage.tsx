import { AudioLines } from "lucide-react";
import type { ReactNode } from "react";
import { call } from "../call/call";
import { GOES_ON } from "../ledger/states";
import { draftKey, hasDraft } from "../records/drafts";
import { ForgetButton } from "../records/Forget";
import { useNames } from "../records/hooks";
import type { RecordOf } from "../records/kinds";
import { RecordPage } from "../records/RecordPage";
import { goTo, links } from "../route";
import { t } from "../strings";
import { onPhone } from "../surface";
import { useDisclosure } from "../ui/use-disclosure";
import { Expectations } from "./Expectations";
import { FocusForm } from "./FocusForm";
import { LifeCycle } from "./LifeCycle";
import { Obligations } from "./Obligations";

export function FocusItemPage({ id }: { id: string }): ReactNode {
  return (
    <RecordPage id={id} kind="focus" back={{ href: links.focus, label: t.focus.back }}>
      {(focus) => <FocusItem focus={focus} />}
    </RecordPage>
  );
}

function FocusItem({ focus }: { focus: RecordOf<"focus"> }): ReactNode {
  const { id, title, space, projects, state } = focus;
  const [editing, opener, close] = useDisclosure(hasDraft(draftKey(id)));
  const names = useNames();
  const goesOn = GOES_ON.includes(state);
  const talk = (): void => {
    call.talkAbout({ focus: id, ...(projects.length === 1 && { project: projects[0] }) });
    goTo(links.talk);
  };
  return (
    <>
      <header className="row">
        <div className="grow">
          <h1>{title}</h1>
          <p className="muted">{[space ?? t.focus.noSpace, ...projects.map(names.project)].join(" · ")}</p>
        </div>
        <button {...opener}>{t.common.edit}</button>
        {goesOn && (
          <button onClick={talk}>
            <AudioLines />
            {t.focus.talk}
          </button>
        )}
      </header>
      {editing && <FocusForm record={focus} close={close} />}
      <LifeCycle focus={focus} />
      <Obligations focus={id} goesOn={goesOn} />
      <Expectations focus={id} goesOn={goesOn} />
      {!onPhone && (
        <div className="row">
          <ForgetButton id={focus.id} leaveTo={links.focus} />
        </div>
      )}
    </>
  );
}
