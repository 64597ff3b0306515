import { useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { queries } from "../api/queries";
import { t } from "../strings";
import { Choice } from "../ui/Fields";
import type { ModelsView } from "../wire";
import { Apply } from "./Apply";
import { BindingFields } from "./BindingFields";
import { ModelField } from "./ModelField";
import { endpointsFor, lacksModel, MODEL_SLOTS, tidied, type Sources } from "./supply";

export function SlotForm({ sources, current }: { sources: Sources; current: ModelsView }): ReactNode {
  const [typed, setTyped] = useState(current.choice.models);
  const [dev, setDev] = useState(current.choice.dev);
  // The fields ask each chosen CLI for its models, so they wait until they are wanted.
  const [wanted, setWanted] = useState(false);
  // An ACP agent needs a command, which only the settings file can give.
  const agents = useQuery(queries.agents).data?.filter(({ name, chosen }) => name !== "acp" || chosen) ?? [];
  const agentNames = agents.map(
    ({ name, title, installed }) => [name, installed ? title : t.common.labelled(title, t.agents.missing)] as const,
  );
  const models = { ...typed, ...Object.fromEntries(MODEL_SLOTS.map((slot) => [slot, tidied(typed[slot])])) };
  const choice = {
    models,
    dev: dev && { ...dev, model: dev.model?.trim() || null },
    endpoints: endpointsFor(models, sources),
  };
  return (
    <details className="panel" aria-label={t.models.advanced} onToggle={() => setWanted(true)}>
      <summary>
        <h2>{t.models.advanced}</h2>
        <span className="muted small">{t.models.advancedHint}</span>
      </summary>
      {wanted && (
        <div className="padded stack">
          {MODEL_SLOTS.map((slot) => (
            <BindingFields
              key={slot}
              slot={slot}
              none={t.models.slots[slot].none}
              sources={sources}
              binding={typed[slot]}
              set={(binding) => setTyped({ ...typed, [slot]: binding })}
            />
          ))}
          <fieldset className="binding">
            <legend>
              {t.models.slots.dev.name} <span className="muted small">{t.models.slots.dev.purpose}</span>
            </legend>
            <Choice<string>
              label={t.models.agent}
              options={{ "": t.models.slots.dev.none, ...Object.fromEntries(agentNames) }}
              value={dev?.agent ?? ""}
              set={(agent) => setDev(agent ? { agent, model: null } : null)}
            />
            {dev && (
              <ModelField
                key={dev.agent}
                source={sources.clis.find(({ name }) => name === dev.agent)}
                value={dev.model ?? ""}
                set={(model) => setDev({ ...dev, model })}
              />
            )}
          </fieldset>
          <Apply
            choice={choice}
            sources={sources}
            current={current}
            label={t.models.apply}
            incomplete={MODEL_SLOTS.some((slot) => lacksModel(models[slot]))}
          />
        </div>
      )}
    </details>
  );
}
