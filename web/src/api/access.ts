import { create } from "zustand";
import { recall, remember } from "../storage";

type Access = { token: string | null; refused: boolean };

export const useAccess = create<Access>(() => ({ token: null, refused: false }));

function adopt(token: string | null): void {
  if (token && token !== useAccess.getState().token) useAccess.setState({ token, refused: false });
}

function takeFromAddress(): void {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return;
  history.replaceState(null, "", `${location.pathname}#/`);
  if (token === "") return;
  remember("localStorage", "token", token);
  useAccess.setState({ token, refused: false });
}

/** Finds the token now, and again whenever `wilco open` brings one to this tab or another. */
export function watchToken(): void {
  const takeFromStorage = (): void => adopt(recall("localStorage", "token"));
  takeFromStorage();
  takeFromAddress();
  window.addEventListener("hashchange", takeFromAddress);
  window.addEventListener("storage", takeFromStorage);
}
