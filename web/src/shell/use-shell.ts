import { useEffect, useRef, type RefObject } from "react";
import { call } from "../call/call";
import { useTalkKeys } from "../call/use-talk-keys";
import type { Route } from "../route";
import { t } from "../strings";

/** Keeps the call connected, and has the title and the focus follow the page. */
export function useShell(
  token: string,
  { page, id }: Route,
): { place: string; name: string; main: RefObject<HTMLElement | null> } {
  const main = useRef<HTMLElement>(null);
  useTalkKeys();
  useEffect(() => {
    call.connect(token);
    return () => call.disconnect();
  }, [token]);
  const name = page === "missing" ? t.nav.missing : t.nav.pages[page];
  useEffect(() => {
    document.title = page === "talk" ? t.product : `${name} · ${t.product}`;
  }, [page, name]);
  const place = `${page}/${id}`;
  const lastPlace = useRef(place);
  useEffect(() => {
    // Not on arrival, when the first Tab should find the skip links.
    if (place !== lastPlace.current) main.current?.focus({ preventScroll: true });
    lastPlace.current = place;
  }, [place]);
  return { place, name, main };
}
