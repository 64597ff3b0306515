import { Archive, GitMerge, type LucideIcon } from "lucide-react";
import { useLayoutEffect, useRef, useState, type KeyboardEvent, type ReactNode } from "react";
import { useCall } from "../call/store";
import { wordsFor } from "../cards/wording";
import { shortTime } from "../format";
import { links } from "../route";
import { t } from "../strings";
import { StateBadge } from "../tasks/StateBadge";
import { useTaskName } from "../tasks/use-task-name";
import { ZONE_ICONS } from "../ui/zones";
import type { Card, Task } from "../wire";
import { columnOf, COLUMNS, neighbour, type Column } from "./columns";

const LOOKS: Record<Column, [tone: string, LucideIcon]> = {
  waiting: ["tone-orange", ZONE_ICONS.orange],
  merge: ["tone-blue", GitMerge],
  working: ["tone-green", ZONE_ICONS.green],
  finished: ["tone-gray", Archive],
};
const FINISHED_AT_A_TIME = 8;

const focusTile = (id: string): void => document.getElementById(`tile-${id}`)?.focus();
const taskOf = (element: Element | null): string | undefined =>
  element instanceof HTMLElement ? element.dataset.task : undefined;

export function Board({ tasks }: { tasks: Task[] }): ReactNode {
  const cards = useCall((state) => state.conversation.cards);
  const [finishedShown, setFinishedShown] = useState(FINISHED_AT_A_TIME);
  const cardOf = ({ id }: Task): Card | undefined => cards.find((card) => "task" in card && card.task === id);
  const latestFirst = tasks.toSorted((a, b) => Date.parse(b.updated_at) - Date.parse(a.updated_at));
  const columns = COLUMNS.map((column) => {
    const all = latestFirst.filter((task) => columnOf(task, cardOf(task) !== undefined) === column);
    return { column, total: all.length, shown: column === "finished" ? all.slice(0, finishedShown) : all };
  });

  // A tile that changes column is made anew, and takes the focus along.
  const focused = useRef<Element | null>(null);
  useLayoutEffect(() => {
    const id = focused.current?.isConnected === false && taskOf(focused.current);
    if (id && document.activeElement === document.body) focusTile(id);
  });
  const move = (event: KeyboardEvent): void => {
    const from = taskOf(document.activeElement);
    if (!from || event.altKey || event.metaKey || event.ctrlKey) return;
    const to = neighbour(
      columns.map(({ shown }) => shown.map(({ id }) => id)),
      from,
      event.key,
    );
    if (!to) return;
    event.preventDefault();
    focusTile(to);
  };

  return (
    <div className="board" onKeyDown={move} onFocus={({ target }) => (focused.current = target)}>
      {columns.map(({ column, total, shown }) => {
        const [tone, Icon] = LOOKS[column];
        const { title, empty } = t.board.columns[column];
        return (
          <section key={column} className={`column ${tone}`} aria-label={title}>
            <header>
              <span className="zone-icon">
                <Icon />
              </span>
              <h2>{title}</h2>
              <span className="muted small">{total}</span>
            </header>
            {total === 0 ? (
              <p className="muted small">{empty}</p>
            ) : (
              <ul>
                {shown.map((task) => (
                  <Tile key={task.id} task={task} card={cardOf(task)} />
                ))}
              </ul>
            )}
            {shown.length < total && (
              <button className="quiet compact" onClick={() => setFinishedShown(finishedShown + FINISHED_AT_A_TIME)}>
                {t.common.showMore}
              </button>
            )}
          </section>
        );
      })}
    </div>
  );
}

function Tile({ task, card }: { task: Task; card: Card | undefined }): ReactNode {
  const { id, name, agent, overlaps, pack, round, updated_at } = task;
  const after = useTaskName(pack.after);
  const reason = pack.after === null ? task.reason : task.reason?.replace(pack.after, () => after);
  const why = card ? t.tasks.cardWaits(wordsFor(card).name) : (task.question ?? reason);
  return (
    <li>
      <a className="tile panel" id={`tile-${id}`} data-task={id} href={links.task(id)}>
        <p className="goal">{pack.goal}</p>
        {why && <p className="muted small">{why}</p>}
        {overlaps.length > 0 && <p className="overlap small">{t.board.overlaps(overlaps.map(({ name }) => name))}</p>}
        <StateBadge task={task} />
        <p className="muted small">
          {t.tasks.named(name)} · {pack.project_name} · {agent?.name && `${agent.name} · `}
          {round > 1 && `${t.tasks.round(round)} · `}
          <time dateTime={updated_at}>{shortTime(updated_at)}</time>
        </p>
      </a>
    </li>
  );
}
