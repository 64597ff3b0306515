import { create } from "zustand";
import { useAccess } from "../api/access";
import { pairingApi } from "../api/client";
import { queryClient } from "../api/queries";
import { call } from "../call/call";
import { useDrafts } from "../diff/drafts";
import { useViewed } from "../diff/viewed";
import { usePreferences } from "../preferences/preferences";
import { links } from "../route";
import { forget, recall, remember, storedKeys } from "../storage";
import type { Claimed } from "../wire";

type Pairing = { ticket: string; claimed: Claimed | null; refused: boolean };

/** It outlasts the reload that follows installing the certificate. */
export const usePairing = create<Pairing>(() => {
  const [ticket, credential, code] = ["ticket", "claim", "code"].map((key) => recall("sessionStorage", key));
  return { ticket: ticket ?? "", claimed: credential && code ? { credential, code } : null, refused: false };
});

usePairing.subscribe(({ ticket, claimed }) => {
  const kept = { ticket, claim: claimed?.credential, code: claimed?.code };
  for (const [key, value] of Object.entries(kept)) remember("sessionStorage", key, value ?? "");
});

/**
 * Safari empties the storage of a site that has gone unused, but keeps a server's cookies.
 * This leaves a spare of the credential in one, or without a credential gives back the spare.
 */
async function keepSpare(credential: string | null): Promise<string | null> {
  const kept = await pairingApi.keep({ credential }).catch(() => null);
  return kept?.credential ?? null;
}

export function finishPairing(credential: string): void {
  void keepSpare(credential);
  remember("localStorage", "credential", credential);
  forget("sessionStorage", "device");
  usePairing.setState({ claimed: null });
  useAccess.setState({ token: credential, refused: false });
}

function takeTicketFromAddress(): void {
  const ticket = new URLSearchParams(location.hash.slice(1)).get("ticket");
  if (ticket === null) return;
  usePairing.setState({ ticket, claimed: null, refused: false });
  location.replace(links.talk);
}

/** A device that is not paired keeps only how it likes the page, and a pairing that is under way. */
function dropStored(area: "localStorage" | "sessionStorage"): void {
  const kept = [...Object.keys(usePreferences.getState()), "sound", "ticket", "claim", "code", "device"];
  for (const key of storedKeys(area)) if (!kept.includes(key)) forget(area, key);
}

/** A revoked device keeps nothing that Wilco told it, and nothing that was typed on it. */
function dropEverything(credential: string | null): void {
  call.wipe();
  queryClient.clear();
  useDrafts.setState({ drafts: new Map() });
  useViewed.setState({ marks: new Map() });
  dropStored("sessionStorage");
  // Another tab may have paired again since.
  if ([credential, null].includes(recall("localStorage", "credential"))) dropStored("localStorage");
}

/** Finds this device's credential, and takes a scanned ticket out of the address. */
export async function watchPairing(): Promise<void> {
  const stored = recall("localStorage", "credential");
  const spare = keepSpare(stored);
  const token = stored ?? (await spare);
  if (token) remember("localStorage", "credential", token);
  // Without one, another tab may have met the revoke while this one was put away with its drafts.
  else dropEverything(null);
  useAccess.setState({ token });
  useAccess.subscribe(({ token, refused }, before) => refused && !before.refused && dropEverything(token));
  takeTicketFromAddress();
  window.addEventListener("hashchange", takeTicketFromAddress);
}
