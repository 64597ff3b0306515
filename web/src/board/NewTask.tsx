import { useQuery } from "@tanstack/react-query";
import { SlidersHorizontal } from "lucide-react";
import { useState, type ReactNode } from "react";
import { api } from "../api/client";
import { queries } from "../api/queries";
import { t } from "../strings";
import { AgentChoice } from "../tasks/AgentChoice";
import { CLOSED } from "../tasks/states";
import { Choice, TextField } from "../ui/Fields";
import { QuickAdd } from "../ui/QuickAdd";
import { useDisclosure } from "../ui/use-disclosure";
import { useDraft } from "../ui/use-draft";
import type { Task } from "../wire";

const USUAL = { agent: "", after: "", base: "", issue: "" };

/** One line makes a decision pack, and one yes signs it. `only` is the project that the board is narrowed to. */
export function NewTask({ tasks, only }: { tasks: Task[]; only: string }): ReactNode {
  const projects = useQuery(queries.projects).data ?? [];
  const [chosen, choose] = useDraft("task.project");
  const [more, opener] = useDisclosure();
  const [typed, setTyped] = useState(USUAL);
  const isKnown = (id: string | undefined): boolean => projects.some((project) => project.id === id);
  const project = [only, chosen, tasks[0]?.pack.project, projects[0]?.id].find(isKnown);
  if (project === undefined) return null;

  const open = tasks.filter(({ pack, state }) => pack.project === project && !CLOSED.includes(state));
  // Only what is on screen counts.
  const options = more ? { ...typed, after: open.find(({ id }) => id === typed.after)?.id ?? "" } : USUAL;
  const set = (change: Partial<typeof USUAL>): void => setTyped({ ...typed, ...change });
  const propose = async (goal: string): Promise<void> => {
    const given = Object.entries(options).flatMap(([name, value]) => (value.trim() ? [[name, value.trim()]] : []));
    await api.proposePack({ project, goal, ...(Object.fromEntries(given) as Partial<typeof USUAL>) });
    set({ after: "", issue: "" });
  };
  const words = t.board.newTask;
  return (
    <section className="new-task stack" aria-label={words.title}>
      <QuickAdd
        draft="task.goal"
        label={words.label}
        placeholder={words.example}
        submitLabel={words.propose}
        mayBeEmpty={options.issue.trim() !== ""}
        add={propose}
      >
        {only === "" && projects.length > 1 && (
          <select aria-label={words.project} value={project} onChange={({ target }) => choose(target.value)}>
            {projects.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </select>
        )}
        <button type="button" {...opener}>
          <SlidersHorizontal />
          {words.options}
        </button>
      </QuickAdd>
      {more && (
        <div className="options">
          <AgentChoice none={words.usualAgent} value={options.agent} set={(agent) => set({ agent })} />
          <Choice
            label={t.pack.after}
            options={{ "": words.atOnce, ...Object.fromEntries(open.map(({ id, name }) => [id, name])) }}
            value={options.after}
            set={(after) => set({ after })}
          />
          <TextField
            label={t.pack.target}
            placeholder={words.usualBranch}
            autoCapitalize="none"
            spellCheck={false}
            value={options.base}
            set={(base) => set({ base })}
          />
          <TextField
            label={t.pack.issue}
            placeholder={words.issueHint}
            value={options.issue}
            set={(issue) => set({ issue })}
          />
        </div>
      )}
    </section>
  );
}
