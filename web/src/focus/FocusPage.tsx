import { useQuery } from "@tanstack/react-query";
import { Crosshair, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { queries } from "../api/queries";
import { GOES_ON } from "../ledger/states";
import { hasDraft } from "../records/drafts";
import { useNames } from "../records/hooks";
import type { RecordOf } from "../records/kinds";
import { UndoBar } from "../records/UndoBar";
import { links } from "../route";
import { t } from "../strings";
import { Fold } from "../ui/Fold";
import { Loaded } from "../ui/Loaded";
import { Empty, Page } from "../ui/Page";
import { Section } from "../ui/Section";
import { useDisclosure } from "../ui/use-disclosure";
import { FocusForm, NEW_DRAFT } from "./FocusForm";
import { StateBadge } from "./StateBadge";

type Props = { focuses: RecordOf<"focus">[] };

export function FocusPage(): ReactNode {
  const [adding, opener, close] = useDisclosure(hasDraft(NEW_DRAFT));
  return (
    <Page title={t.nav.pages.focus} subtitle={t.focus.subtitle}>
      <div className="row">
        <button {...opener}>
          <Plus />
          {t.focus.newItem}
        </button>
      </div>
      {adding && <FocusForm close={close} />}
      <Loaded query={useQuery(queries.shelf("focuses"))}>
        {(focuses) =>
          focuses.length > 0 ? (
            <Spaces focuses={focuses} />
          ) : (
            !adding && <Empty icon={Crosshair} title={t.focus.emptyTitle} hint={t.focus.emptyHint} />
          )
        }
      </Loaded>
      <UndoBar />
    </Page>
  );
}

function Spaces({ focuses }: Props): ReactNode {
  const going = focuses.filter(({ state }) => GOES_ON.includes(state));
  const ended = focuses.filter(({ state }) => !GOES_ON.includes(state));
  const named = [...new Set(going.flatMap(({ space }) => space ?? []))].sort((a, b) => a.localeCompare(b));
  const spaces = going.some(({ space }) => space === null) ? [...named, null] : named;
  return (
    <>
      {spaces.map((space) => (
        <Section key={space ?? ""} title={space ?? t.focus.noSpace}>
          <List className="task-list panel" focuses={going.filter((focus) => focus.space === space)} />
        </Section>
      ))}
      {ended.length > 0 && (
        <Fold title={t.focus.ended} count={ended.length}>
          <List className="task-list" focuses={ended} />
        </Fold>
      )}
    </>
  );
}

function List({ focuses, className }: Props & { className: string }): ReactNode {
  const obligations = useQuery(queries.shelf("obligations")).data;
  const names = useNames();
  return (
    <ul className={className}>
      {focuses.map(({ id, title, state, projects, unconfirmed }) => {
        const open = obligations?.filter(({ focus }) => focus === id).length;
        const notes = GOES_ON.includes(state)
          ? [unconfirmed && t.obligation.unconfirmed, open !== undefined && t.focus.openItems(open)]
          : [];
        return (
          <li key={id}>
            <a href={links.focusItem(id)}>
              <div>
                <p className="goal">{title}</p>
                <p className="muted small">{[...notes, ...projects.map(names.project)].filter(Boolean).join(" · ")}</p>
              </div>
              <StateBadge state={state} />
            </a>
          </li>
        );
      })}
    </ul>
  );
}
