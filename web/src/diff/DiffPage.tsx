import { ArrowLeft, Columns2, History, Keyboard, PanelLeft } from "lucide-react";
import { useCallback, useEffect, useMemo, useRef, useState, useSyncExternalStore, type ReactNode } from "react";
import { flushSync } from "react-dom";
import { links } from "../route";
import { t } from "../strings";
import { Loaded } from "../ui/Loaded";
import type { FileDiff, Review } from "../wire";
import { Counts } from "./Counts";
import { Files, Strays } from "./Files";
import { FileTree } from "./FileTree";
import { KeyList, useKeys } from "./keys";
import { commentHere, fileBeingRead, goToStop } from "./move";
import { matching } from "./tree";
import { isLive, lastRound, useChanges } from "./use-changes";
import { goToFile, narrow, preferSideBySide, ReadingContext, setViewed, useView } from "./view";
import { isViewed, useViewed } from "./viewed";
import "./diff.css";
import "./diff-page.css";

/** As in the style sheet: below it there is one column, and the list of files is a drawer. */
const WIDE = "(width >= 60rem)";
const NO_FILES: FileDiff[] = [];

function onResize(changed: () => void): () => void {
  const query = matchMedia(WIDE);
  query.addEventListener("change", changed);
  return () => query.removeEventListener("change", changed);
}

type Props = {
  review: Review;
  /** Its controls, for the end of the bar. */
  verdict: ReactNode;
  /** What stands above the first file. */
  children: ReactNode;
};

/** The changes, with the whole window to themselves. */
export function DiffPage({ review, verdict, children }: Props): ReactNode {
  const { id, pack } = review.task;
  const wide = useSyncExternalStore(onResize, () => matchMedia(WIDE).matches);
  const sideBySide = useView((view) => view.sideBySide) && wide;
  const round = lastRound(review);
  const since = useView(({ narrowed }) => (narrowed === id ? round : undefined));
  const { reading, notes, files } = useChanges(review, { since, sideBySide, folded: false });
  const all = files.data ?? NO_FILES;
  const [filter, setFilter] = useState("");
  const shown = useMemo(() => matching(all, filter), [all, filter]);
  // A link to a file gets past the filter.
  const hidesTarget = useView(({ target }) => target !== null && !shown.some(({ path }) => path === target.path));
  if (hidesTarget && filter !== "") setFilter("");
  const viewed = useViewed((state) => all.filter((file) => isViewed(state, id, file)).length);
  const [toggled, setToggled] = useState<{ wide: boolean; listed: boolean } | null>(null);
  const listed = toggled?.wide === wide ? toggled.listed : wide;
  const [helps, setHelps] = useState(false);

  const pane = useRef<HTMLDivElement>(null);
  const field = useRef<HTMLInputElement>(null);
  const read = (): HTMLElement | undefined => (pane.current ? fileBeingRead(pane.current) : undefined);
  const follow = (): void => useView.setState({ current: read()?.dataset.path ?? useView.getState().current });
  useEffect(() => {
    if (!pane.current?.contains(document.activeElement)) pane.current?.focus();
    return () => {
      useView.setState({ current: null, target: null });
      // A link to the changes must lead to all of them.
      narrow(null);
    };
  }, []);
  useEffect(follow, [shown]);
  const choose = useCallback(
    (path: string): void => {
      if (!wide) setToggled(null);
      goToFile(path, true);
    },
    [wide],
  );
  const find = (text: string): void => {
    setFilter(text);
    pane.current?.scrollTo(0, 0);
  };
  const toggleSince = (): void => narrow(round !== undefined && since === undefined ? id : null);

  const position = (): number => {
    const path = read()?.dataset.path;
    return shown.findIndex((file) => file.path === path);
  };
  const goBy = (step: number): void => {
    const file = shown[position() + step];
    if (file) goToFile(file.path);
  };
  useKeys({
    nextFile: () => goBy(1),
    previousFile: () => goBy(-1),
    nextChange: () => pane.current && goToStop(pane.current, true),
    previousChange: () => pane.current && goToStop(pane.current, false),
    comment: () => commentHere(read()),
    viewed: () => {
      const [file, next] = shown.slice(position());
      if (!file || position() < 0 || isLive(review)) return;
      const was = isViewed(useViewed.getState(), id, file);
      setViewed(id, file, !was);
      goToFile((was ? file : (next ?? file)).path);
    },
    fold: () => read()?.querySelector<HTMLElement>(".file-name")?.click(),
    filter: () => {
      flushSync(() => setToggled({ wide, listed: true }));
      field.current?.select();
      field.current?.focus();
    },
    sideBySide: () => wide && preferSideBySide(!sideBySide),
    since: toggleSince,
    help: () => setHelps(true),
  });

  const none = isLive(review) ? t.diff.noneYet : since === undefined ? t.diff.none : t.diff.noneSince(since);
  return (
    <ReadingContext value={reading}>
      <div className="diff-page">
        <div className="diff-bar">
          <a className="button quiet icon-only" href={links.task(id)} aria-label={t.diff.back} title={t.diff.back}>
            <ArrowLeft />
          </a>
          <button
            className="quiet icon-only"
            aria-label={t.diff.toggleList}
            title={t.diff.toggleList}
            aria-expanded={listed}
            onClick={() => setToggled({ wide, listed: !listed })}
          >
            <PanelLeft />
          </button>
          <h1 title={pack.goal}>{pack.goal}</h1>
          {round !== undefined && (
            <button
              className="switch"
              aria-pressed={since !== undefined}
              title={t.diff.since(round)}
              onClick={toggleSince}
            >
              <History />
              <span>{t.diff.since(round)}</span>
            </button>
          )}
          {wide && (
            <>
              <button className="switch" aria-pressed={sideBySide} onClick={() => preferSideBySide(!sideBySide)}>
                <Columns2 />
                {t.diff.sideBySide}
              </button>
              <button
                className="quiet icon-only"
                aria-label={t.diff.keys.title}
                title={t.diff.keys.title}
                onClick={() => setHelps(true)}
              >
                <Keyboard />
              </button>
            </>
          )}
          {verdict}
        </div>
        {listed && (
          <div className="diff-side" onKeyDown={({ key }) => key === "Escape" && pane.current?.focus()}>
            <input
              ref={field}
              type="search"
              aria-label={t.diff.filter}
              placeholder={t.diff.filter}
              value={filter}
              onChange={({ target }) => find(target.value)}
              onKeyDown={({ key, nativeEvent }) =>
                key === "Enter" && !nativeEvent.isComposing && shown[0] && choose(shown[0].path)
              }
            />
            <p className="row muted small">
              {isLive(review) ? t.diff.files(all.length) : t.diff.viewedOf(viewed, all.length)}
              <Counts files={all} />
            </p>
            <FileTree files={shown} notes={notes} choose={choose} />
          </div>
        )}
        {listed && !wide && <div className="diff-scrim" onClick={() => setToggled(null)} />}
        <div
          className="diff-pane"
          role="region"
          aria-label={isLive(review) ? t.diff.soFar : t.diff.title}
          tabIndex={0}
          data-scrolls
          ref={pane}
          onScroll={follow}
          onFocus={follow}
        >
          <div className="diff-top stack">
            {children}
            <Loaded query={files}>
              {() => (
                <>
                  <Strays
                    files={all}
                    notes={notes}
                    title={since === undefined ? t.diff.strays : t.diff.straysSince(since)}
                  />
                  {all.length === 0 && review.problem === null && <p className="muted">{none}</p>}
                  {shown.length < all.length && (
                    <p className="row muted small" role="status">
                      {t.diff.filtered(shown.length, all.length)}
                      <button className="link" onClick={() => find("")}>
                        {t.common.showAll}
                      </button>
                    </p>
                  )}
                </>
              )}
            </Loaded>
          </div>
          <Files files={shown} notes={notes} />
        </div>
        {helps && <KeyList close={() => setHelps(false)} />}
      </div>
    </ReadingContext>
  );
}
