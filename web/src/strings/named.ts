/** A newer daemon may write values that have no words here. They are shown as they are. */
export function named(names: Record<string, string>, value: unknown): string {
  const key = String(value);
  return (Object.hasOwn(names, key) && names[key]) || key;
}
