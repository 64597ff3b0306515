import { RotateCcw } from "lucide-react";
import { useEffect, useId, type ReactNode } from "react";
import { t } from "../strings";
import { Prose } from "../ui/Prose";
import type { Edit, Kind, SettingKey } from "./fields";

type Props = {
  name: SettingKey;
  kind: Kind;
  inForce: Edit | number;
  edit: Edit | undefined;
  set: (edit: Edit | undefined) => void;
  /** Why the daemon refused it. */
  problem: string | undefined;
  /** For a choice whose options come from the daemon. */
  listed: Record<string, string> | undefined;
};
type Words = { label: string; help: string; options?: Record<string, string> };

export function Setting({ name, kind, inForce, edit, set, problem, listed }: Props): ReactNode {
  const id = useId();
  const { label, help, options = listed }: Words = t.settings.fields[name];
  const resets = edit === null;
  const value = edit ?? inForce;
  // The Save button may be far from it, and its bar may lie over it.
  useEffect(() => {
    const field = problem ? document.getElementById(id) : null;
    field?.scrollIntoView({ block: "center" });
    field?.focus();
  }, [id, problem]);
  const shared = {
    id,
    "aria-describedby": problem ? `${id}-problem` : `${id}-help`,
    "aria-invalid": problem !== undefined,
    disabled: resets,
  };
  const typed = {
    ...shared,
    value: String(value ?? ""),
    onChange: ({ target }: { target: { value: string } }) => set(target.value),
  };
  return (
    <li className="setting">
      <div>
        <label htmlFor={id}>{label}</label>
        <p className="muted small" id={`${id}-help`}>
          {resets ? t.settings.willReset : help}
        </p>
      </div>
      {options ? (
        <select {...typed}>
          {Object.entries(options).map(([option, words]) => (
            <option key={option} value={option}>
              {words}
            </option>
          ))}
        </select>
      ) : kind === "switch" ? (
        <input {...shared} type="checkbox" checked={value === true} onChange={({ target }) => set(target.checked)} />
      ) : kind === "text" || kind === "choice" ? (
        <input {...typed} autoCapitalize="off" spellCheck={false} />
      ) : (
        <input {...typed} inputMode={kind === "offset" ? undefined : "decimal"} />
      )}
      <button
        type="button"
        className="quiet icon-only"
        aria-label={t.settings.reset(label)}
        title={t.settings.reset(label)}
        aria-pressed={resets}
        onClick={() => set(resets ? undefined : null)}
      >
        <RotateCcw />
      </button>
      {problem && (
        <p className="field-problem" id={`${id}-problem`} role="alert">
          <Prose text={problem} />
        </p>
      )}
    </li>
  );
}
