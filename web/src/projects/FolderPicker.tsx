import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ArrowUp, Folder as FolderIcon, FolderGit2 } from "lucide-react";
import { useEffect, useRef, useState, type ReactNode } from "react";
import { queries } from "../api/queries";
import { t } from "../strings";
import { Loaded } from "../ui/Loaded";
import type { Listing } from "../wire";

const HOME = "~";

type Props = { choose: (path: string) => void; close: () => void };

export function FolderPicker({ choose, close }: Props): ReactNode {
  const [trail, setTrail] = useState({ path: HOME, from: HOME });
  const listing = useQuery({ ...queries.folder(trail.path), placeholderData: keepPreviousData });
  const shown = listing.data?.folder.path;
  const panel = useRef<HTMLElement>(null);
  // The button that was pressed goes with its listing, and would take the keyboard's place with it.
  useEffect(() => panel.current?.focus(), [shown]);
  const open = (path: string): void => setTrail({ path, from: shown ?? HOME });
  return (
    <section
      className="panel padded stack"
      aria-label={t.picker.title}
      ref={panel}
      tabIndex={-1}
      onKeyDown={({ key }) => key === "Escape" && close()}
    >
      <Loaded query={listing}>
        {(listing) => <Folders key={shown} listing={listing} open={open} choose={choose} />}
      </Loaded>
      <div className="row">
        {listing.isError && trail.from !== trail.path && (
          <button onClick={() => open(trail.from)}>{t.picker.back}</button>
        )}
        <button onClick={close}>{t.common.cancel}</button>
      </div>
    </section>
  );
}

function Folders({
  listing,
  open,
  choose,
}: {
  listing: Listing;
  open: (path: string) => void;
  choose: Props["choose"];
}): ReactNode {
  const { folder, parent, inside, truncated } = listing;
  return (
    <>
      <div className="row">
        {parent !== null && (
          <button className="icon-only" data-repeats aria-label={t.picker.up} onClick={() => open(parent)}>
            <ArrowUp />
          </button>
        )}
        <h2 className="grow path">{folder.path}</h2>
        {folder.is_repository && (
          <button className="primary" onClick={() => choose(folder.path)}>
            {t.picker.chooseThis}
          </button>
        )}
      </div>
      {inside.length === 0 ? (
        <p className="muted">{t.picker.empty}</p>
      ) : (
        <ul className="folders">
          {inside.map(({ name, path, is_repository }) => (
            <li key={path}>
              <button className="quiet folder" onClick={() => open(path)}>
                {is_repository ? <FolderGit2 /> : <FolderIcon />}
                {name}
              </button>
              {is_repository && (
                <button aria-label={t.picker.chooseNamed(name)} onClick={() => choose(path)}>
                  {t.picker.choose}
                </button>
              )}
            </li>
          ))}
        </ul>
      )}
      {truncated && <p className="muted small">{t.picker.truncated}</p>}
    </>
  );
}
