import { useState, type ReactNode } from "react";
import { api } from "../api/client";
import { t } from "../strings";
import { AgentChoice } from "../tasks/AgentChoice";
import { TextField } from "../ui/Fields";
import { Form } from "../ui/Form";
import { Loaded } from "../ui/Loaded";
import { useDisclosure } from "../ui/use-disclosure";
import type { Project } from "../wire";
import { BindingFields } from "./BindingFields";
import { AS_TYPED } from "./ModelField";
import { lacksModel, tidied } from "./supply";
import { useInventory } from "./use-inventory";

const OWN_SLOTS = ["dialog", "thinking"] as const;

/** Where a project differs from the user's settings. */
export function ProjectModels({ project }: { project: Project }): ReactNode {
  const [editing, opener, close] = useDisclosure();
  const { dialog, thinking, agent, dev_model, cost_cap } = project.models;
  const own = [
    [t.models.slots.dialog.name, dialog?.model],
    [t.models.slots.thinking.name, thinking?.model],
    [t.pack.agent, agent],
    [t.pack.agentModel, dev_model],
    [t.pack.cap, cost_cap?.toLocaleString(t.locale)],
  ] as const;
  const summary = own.flatMap(([label, value]) => (value ? [t.common.labelled(label, value)] : [])).join(" · ");
  return (
    <div className="project-models stack">
      <div className="row">
        <div className="grow">
          <h3>{t.models.project.title}</h3>
          <p className="muted small">{summary || t.models.project.none}</p>
        </div>
        <button {...opener}>{t.models.project.change}</button>
      </div>
      {editing && <ProjectForm project={project} close={close} />}
    </div>
  );
}

function ProjectForm({ project, close }: { project: Project; close: () => void }): ReactNode {
  const [models, setModels] = useState(project.models);
  const [cap, setCap] = useState(String(project.models.cost_cap ?? ""));
  const words = t.models.project;
  const save = (): Promise<Project> =>
    api.setProjectModels(project.id, {
      dialog: tidied(models.dialog),
      thinking: tidied(models.thinking),
      agent: models.agent,
      dev_model: models.dev_model?.trim() || null,
      cost_cap: cap === "" ? null : Number(cap),
    });
  return (
    <Loaded query={useInventory()}>
      {({ endpoints }) => (
        <Form incomplete={OWN_SLOTS.some((slot) => lacksModel(models[slot]))} save={save} close={close}>
          <p className="muted small">{words.hint}</p>
          {OWN_SLOTS.map((slot) => (
            <BindingFields
              key={slot}
              slot={slot}
              none={words.usual}
              sources={{ clis: [], endpoints: endpoints.filter(({ ready, configured }) => ready && configured) }}
              binding={models[slot]}
              set={(binding) => setModels({ ...models, [slot]: binding })}
            />
          ))}
          <AgentChoice
            none={words.usual}
            value={models.agent ?? ""}
            set={(agent) => setModels({ ...models, agent: agent || null })}
          />
          <div className="binding">
            <TextField
              label={t.pack.agentModel}
              {...AS_TYPED}
              placeholder={words.usual}
              value={models.dev_model ?? ""}
              set={(dev_model) => setModels({ ...models, dev_model })}
            />
            <TextField
              label={words.cap}
              type="number"
              min={0}
              step="any"
              placeholder={words.usual}
              value={cap}
              set={setCap}
            />
          </div>
        </Form>
      )}
    </Loaded>
  );
}
