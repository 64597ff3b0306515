import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";

type Shared<Value> = { label: string; value: Value; set: (value: Value) => void; className?: string };

export function TextField({ label, set, className, ...input }: Shared<string> & ComponentProps<"input">): ReactNode {
  return (
    <label className={className}>
      {label}
      <input {...input} onChange={({ target }) => set(target.value)} />
    </label>
  );
}

export function TextArea({ label, set, className, ...area }: Shared<string> & ComponentProps<"textarea">): ReactNode {
  return (
    <label className={className}>
      {label}
      <textarea {...area} onChange={({ target }) => set(target.value)} />
    </label>
  );
}

/** `options` are values with their names. An `icon` stands in for the label on screen. */
export function Choice<Value extends string>(
  props: Shared<Value> & { options: Partial<Record<Value, string>>; icon?: LucideIcon },
): ReactNode {
  return (
    <label className={props.className}>
      {props.icon && <props.icon />}
      {props.icon ? <span className="visually-hidden">{props.label}</span> : props.label}
      <select value={props.value} onChange={({ target }) => props.set(target.value as Value)}>
        {Object.entries(props.options).map(([value, name]) => (
          <option key={value} value={value}>
            {name as string}
          </option>
        ))}
      </select>
    </label>
  );
}
