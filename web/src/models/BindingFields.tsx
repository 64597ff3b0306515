import { useId, type ReactNode } from "react";
import { t } from "../strings";
import { Choice, TextField } from "../ui/Fields";
import type { Binding } from "../wire";
import { AS_TYPED, ModelField } from "./ModelField";
import { mayWork, sourceOf, type ModelSlot, type Sources } from "./supply";

type Props = {
  slot: ModelSlot;
  /** What it means to choose no source. */
  none: string;
  sources: Sources;
  binding: Binding | null;
  set: (binding: Binding | null) => void;
};

const EFFORTS = ["low", "medium", "high"];

const keyOf = ({ provider, via }: Binding): string => (provider === "api" ? `api:${via}` : provider);

export function BindingFields({ slot, none, sources, binding, set }: Props): ReactNode {
  const id = useId();
  const offers: [Binding, string][] = [
    ...sources.endpoints.map(({ name, title, ready, suggested }): [Binding, string] => [
      { provider: "api", via: name, model: suggested[slot] ?? suggested.dialog },
      ready ? title : t.common.labelled(title, t.models.noKey),
    ]),
    ...sources.clis.map((cli): [Binding, string] => [
      { provider: `${cli.name}_cli` },
      mayWork(cli) ? cli.title : t.common.labelled(cli.title, t.models.logins[cli.login ?? "missing"]),
    ]),
  ];
  const source = binding && sourceOf(binding, sources);
  const options: Record<string, string> = {
    "": none,
    ...(binding && !source && { [keyOf(binding)]: binding.via ?? binding.provider }),
    ...Object.fromEntries(offers.map(([offer, title]) => [keyOf(offer), title])),
  };
  return (
    <fieldset className="binding">
      <legend>
        {t.models.slots[slot].name} <span className="muted small">{t.models.slots[slot].purpose}</span>
      </legend>
      <Choice
        label={t.models.source}
        options={options}
        value={binding ? keyOf(binding) : ""}
        set={(key) => set(offers.find(([offer]) => keyOf(offer) === key)?.[0] ?? null)}
      />
      {binding && (
        <>
          <ModelField
            key={keyOf(binding)}
            source={source ?? undefined}
            required={binding.provider === "api"}
            value={binding.model ?? ""}
            set={(model) => set({ ...binding, model })}
          />
          <TextField
            label={t.models.reasoning}
            {...AS_TYPED}
            list={`${id}-efforts`}
            placeholder={t.models.itsOwn}
            value={binding.reasoning ?? ""}
            set={(reasoning) => set({ ...binding, reasoning })}
          />
          <datalist id={`${id}-efforts`}>
            {EFFORTS.map((effort) => (
              <option key={effort} value={effort} />
            ))}
          </datalist>
        </>
      )}
    </fieldset>
  );
}
