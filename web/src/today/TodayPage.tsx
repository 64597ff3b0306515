import { useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { api } from "../api/client";
import { queries } from "../api/queries";
import { DateLine } from "../ledger/DateTaken";
import { Finished } from "../ledger/Finished";
import { fullDue } from "../ledger/repeating";
import { useNames, useNewest } from "../records/hooks";
import { More } from "../records/Row";
import { UndoBar } from "../records/UndoBar";
import { links } from "../route";
import { t } from "../strings";
import { Fold } from "../ui/Fold";
import { Loaded } from "../ui/Loaded";
import { Page } from "../ui/Page";
import { QuickAdd } from "../ui/QuickAdd";
import { ZONE_ICONS } from "../ui/zones";
import type { Today, TodayItem } from "../wire";
import { Item } from "./Item";
import "./today.css";

const ZONES = Object.keys(ZONE_ICONS) as (keyof Today)[];

export function TodayPage(): ReactNode {
  return (
    <Page title={t.nav.pages.today} subtitle={t.today.subtitle}>
      <NewNote />
      <Loaded query={useQuery(queries.today)}>
        {(today) => ZONES.map((zone) => <Zone key={zone} zone={zone} items={today[zone]} />)}
      </Loaded>
      <LatelyFinished />
      <UndoBar />
    </Page>
  );
}

/** Says which date it took, since the new row may be far down the page. */
function NewNote(): ReactNode {
  const [id, setId] = useState<string | null>(null);
  const today = useQuery(queries.today).data;
  const added = ZONES.flatMap((zone) => today?.[zone] ?? []).find((item) => item.id === id);
  const add = async (text: string): Promise<void> => {
    setId(null);
    setId((await api.addNote({ text })).id);
  };
  const words = t.today;
  return (
    <div className="stack">
      <QuickAdd draft="note" label={words.newNote} placeholder={words.placeholder} add={add} />
      <DateLine>
        {!added
          ? words.dateHint
          : added.due
            ? words.added(fullDue(added.due, added.time, added.repeat))
            : words.addedUndated}
      </DateLine>
    </div>
  );
}

function LatelyFinished(): ReactNode {
  const { query, more } = useNewest("settled", {});
  const names = useNames();
  if (!query.data?.length) return null;
  return (
    <Fold title={t.today.finished} count={`${query.data.length}${more ? "+" : ""}`}>
      <ul className="items">
        {query.data.map((record) => (
          <Finished key={record.id} record={record}>
            {record.focus && <a href={links.focusItem(record.focus)}>{names.focus(record.focus)}</a>}
          </Finished>
        ))}
        <More more={more} />
      </ul>
    </Fold>
  );
}

function Zone({ zone, items }: { zone: keyof Today; items: TodayItem[] }): ReactNode {
  const Icon = ZONE_ICONS[zone];
  const { title, hint, empty } = t.today.zones[zone];
  const [showsDismissed, setShowsDismissed] = useState(false);
  const inSight = items.filter((item) => !item.dismissed);
  const dismissed = items.filter((item) => item.dismissed);
  if (showsDismissed && dismissed.length === 0) setShowsDismissed(false);
  const shown = showsDismissed ? [...inSight, ...dismissed] : inSight;
  return (
    <section className={`zone panel tone-${zone}`} aria-label={title}>
      <header>
        <span className="zone-icon">
          <Icon />
        </span>
        <div>
          <h2>{title}</h2>
          <p className="muted small">{items.length > 0 ? hint : empty}</p>
        </div>
        {dismissed.length > 0 && (
          <button className="link" aria-expanded={showsDismissed} onClick={() => setShowsDismissed(!showsDismissed)}>
            {t.today.dismissed(dismissed.length)}
          </button>
        )}
        {inSight.length > 0 && <span className="badge">{inSight.length}</span>}
      </header>
      {shown.length > 0 && (
        <ul className="items">
          {shown.map((item) => (
            <Item key={item.id} item={item} dismissible={zone === "green" || zone === "gray"} />
          ))}
        </ul>
      )}
    </section>
  );
}
