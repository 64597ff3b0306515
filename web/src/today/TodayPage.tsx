import { useQuery } from "@tanstack/react-query";
import { Bot, Check, Hand, Hourglass, ListTodo, Plus, type LucideIcon } from "lucide-react";
import { useState, type ReactNode, type SyntheticEvent } from "react";
import { api } from "../api/client";
import { queries, useWrite } from "../api/queries";
import { showCard } from "../cards/CardTray";
import { shortTime } from "../format";
import { links } from "../route";
import { t } from "../strings";
import { Loaded } from "../ui/Loaded";
import { Failure } from "../ui/Notice";
import { Page } from "../ui/Page";
import type { Today, TodayItem } from "../wire";
import "./today.css";

const ZONES: [keyof Today, LucideIcon][] = [
  ["orange", Hand],
  ["blue", ListTodo],
  ["green", Bot],
  ["gray", Hourglass],
];

export function TodayPage(): ReactNode {
  return (
    <Page title={t.nav.pages.today} subtitle={t.today.subtitle}>
      <NewNote />
      <Loaded query={useQuery(queries.today)}>
        {(today) => ZONES.map(([zone, icon]) => <Zone key={zone} zone={zone} icon={icon} items={today[zone]} />)}
      </Loaded>
    </Page>
  );
}

function NewNote(): ReactNode {
  const [text, setText] = useState("");
  const add = useWrite(api.addNote);
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    add.mutate({ text: text.trim() }, { onSuccess: () => setText((now) => (now === text ? "" : now)) });
  };
  return (
    <>
      <form className="inline-form" onSubmit={submit}>
        <input
          aria-label={t.today.newNote}
          placeholder={t.today.placeholder}
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
        <button disabled={add.isPending || text.trim() === ""}>
          <Plus />
          {t.today.add}
        </button>
      </form>
      <Failure error={add.error} />
    </>
  );
}

function Zone({ zone, icon: Icon, items }: { zone: keyof Today; icon: LucideIcon; items: TodayItem[] }): ReactNode {
  const { title, hint, empty } = t.today.zones[zone];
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
        {items.length > 0 && <span className="badge">{items.length}</span>}
      </header>
      {items.length > 0 && (
        <ul>
          {items.map((item) => (
            <Item key={item.id} item={item} />
          ))}
        </ul>
      )}
    </section>
  );
}

function Item({ item }: { item: TodayItem }): ReactNode {
  const resolve = useWrite(api.resolveNote);
  return (
    <li>
      <span className="item-mark">
        {item.kind === "note" && (
          <button
            className="tick"
            aria-label={t.today.tickOff(item.title)}
            disabled={resolve.isPending}
            onClick={() => resolve.mutate(item.id)}
          >
            <Check />
          </button>
        )}
      </span>
      <div>
        <p className="verbatim">{item.kind === "task" ? <a href={links.task(item.id)}>{item.title}</a> : item.title}</p>
        {item.detail && <p className="muted small">{item.detail}</p>}
        {item.kind === "card" && (
          <button className="link" onClick={() => showCard(item.id)}>
            {t.today.showCard}
          </button>
        )}
        <Failure error={resolve.error} />
      </div>
      <time dateTime={item.created_at}>{shortTime(item.created_at)}</time>
    </li>
  );
}
