type Area = "localStorage" | "sessionStorage";

export function recall(area: Area, key: string): string | null {
  try {
    return window[area].getItem(`wilco.${key}`);
  } catch {
    return null;
  }
}

export function remember(area: Area, key: string, value: string): void {
  try {
    window[area].setItem(`wilco.${key}`, value);
  } catch {
    // Storage is blocked or full. The value still lives in memory until the page is closed.
  }
}

export function forget(area: Area, key: string): void {
  try {
    window[area].removeItem(`wilco.${key}`);
  } catch {
    // Blocked storage holds nothing to remove.
  }
}

/** Passes each stored value through `change`. Null removes it. */
export function rewriteAll(area: Area, change: (key: string, value: string) => string | null): void {
  try {
    for (const [name, value] of Object.entries<string>(window[area])) {
      if (!name.startsWith("wilco.")) continue;
      const changed = change(name.slice("wilco.".length), value);
      if (changed === null) window[area].removeItem(name);
      else window[area].setItem(name, changed);
    }
  } catch {
    // Blocked storage holds nothing to change.
  }
}
