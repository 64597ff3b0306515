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

export function storedKeys(area: Area): string[] {
  try {
    return Object.keys(window[area]).flatMap((name) => (name.startsWith("wilco.") ? name.slice("wilco.".length) : []));
  } catch {
    return [];
  }
}
