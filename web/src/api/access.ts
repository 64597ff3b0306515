import { create } from "zustand";
import { links } from "../route";
import { recall, remember } from "../storage";

type Access = { token: string | null; refused: boolean };

export const useAccess = create<Access>(() => ({ token: null, refused: false }));

function adopt(token: string | null): void {
  if (token && token !== useAccess.getState().token) useAccess.setState({ token, refused: false });
}

function takeFromAddress(): void {
  const given = new URLSearchParams(location.hash.slice(1));
  if (!given.has("token") && !given.has("spare")) return;
  const route = given.get("route") || recall("localStorage", "wanted");
  remember("localStorage", "wanted", "");
  history.replaceState(null, "", location.pathname + (route?.startsWith("#/") ? route : links.talk));
  const token = given.get("token") ?? useAccess.getState().token ?? given.get("spare");
  if (!token) return;
  remember("localStorage", "token", token);
  useAccess.setState({ token, refused: false });
}

/** `wilco open` brings the token without a route, often to a new tab, so a link that led here is kept for it. */
function keepWantedRoute(): void {
  const { token, refused } = useAccess.getState();
  if ((!token || refused) && location.hash.startsWith("#/")) remember("localStorage", "wanted", location.hash);
}

/** Finds the token now, and again whenever `wilco open` brings one to this tab or another. */
export function watchToken(): void {
  const takeFromStorage = (): void => adopt(recall("localStorage", "token"));
  takeFromStorage();
  takeFromAddress();
  keepWantedRoute();
  useAccess.subscribe(keepWantedRoute);
  window.addEventListener("hashchange", takeFromAddress);
  window.addEventListener("hashchange", keepWantedRoute);
  window.addEventListener("storage", takeFromStorage);
}
