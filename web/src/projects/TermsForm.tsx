import { useState, type ReactNode, type SyntheticEvent } from "react";
import { api } from "../api/client";
import { useWrite } from "../api/queries";
import { asTyped } from "../format";
import { t } from "../strings";
import { Codes, Fact } from "../ui/Facts";
import { Failure, Notice } from "../ui/Notice";
import { SubmitRow } from "../ui/SubmitRow";
import type { NewProject, Project, Terms, VerifyCommand } from "../wire";
import { allOf, LineList } from "./LineList";

const KINDS: Terms["kind"][] = ["coding", "writing"];

/** The daemon names it from its command. */
const asCommand = (line: string): VerifyCommand => ({ name: "", argv: ["sh", "-c", line] });

type Props = {
  start: Required<NewProject>;
  couldCopy: string[];
  brief: boolean | undefined;
  isChange: boolean;
  added: (project: Project) => void;
  close: () => void;
};

export function TermsForm({ start, couldCopy, brief, isChange, added, close }: Props): ReactNode {
  const [whole, setWhole] = useState(!brief);
  const [verify, setVerify] = useState({ items: start.verify, typed: "" });
  const [setup, setSetup] = useState({ items: start.terms.setup, typed: "" });
  const [allowances, setAllowances] = useState({ items: start.terms.allowances, typed: "" });
  const [copy, setCopy] = useState(start.terms.copy);
  const [network, setNetwork] = useState(start.terms.verify_network);
  const [kind, setKind] = useState(start.terms.kind);
  const add = useWrite(api.addProject);
  const checks = allOf(verify, asCommand);
  const offered = [...new Set([...start.terms.copy, ...couldCopy])];
  const lacksCheck = kind === "coding" && checks.length === 0;
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    const terms = {
      ...start.terms,
      setup: allOf(setup, asCommand),
      allowances: allOf(allowances, String),
      kind,
      copy,
      verify_network: network,
    };
    add.mutate({ path: start.path, verify: checks, terms }, { onSuccess: added });
  };
  return (
    <form className="terms-form" onSubmit={submit}>
      <fieldset className="terms" hidden={!whole}>
        <legend>{t.pack.kind}</legend>
        {KINDS.map((choice) => (
          <label key={choice} className="choice">
            <input type="radio" name="kind" checked={kind === choice} onChange={() => setKind(choice)} />
            {t.pack.kinds[choice]}
          </label>
        ))}
      </fieldset>
      <div className="stack">
        <LineList words={t.projects.verify} lines={verify} change={setVerify} parse={asCommand} show={asTyped} />
        {(whole || start.terms.verify_network) && (
          <label className="choice">
            <input type="checkbox" checked={network} onChange={({ target }) => setNetwork(target.checked)} />
            {t.projects.network}
          </label>
        )}
      </div>
      {(whole || start.terms.setup.length > 0) && (
        <LineList words={t.projects.setup} lines={setup} change={setSetup} parse={asCommand} show={asTyped} />
      )}
      {whole ? (
        <LineList
          words={t.projects.allowances}
          lines={allowances}
          change={setAllowances}
          parse={String}
          show={String}
        />
      ) : (
        <dl className="facts">
          {allowances.items.length > 0 && (
            <Fact label={t.projects.allowances.hint}>
              <Codes items={allowances.items} />
            </Fact>
          )}
        </dl>
      )}
      {offered.length > 0 && (whole || copy.length > 0) && (
        <fieldset className="terms">
          <legend>
            {t.projects.copy.title} <span className="muted small">{t.projects.copy.hint}</span>
          </legend>
          {offered.map((file) => (
            <label key={file} className="choice">
              <input
                type="checkbox"
                checked={copy.includes(file)}
                onChange={({ target }) =>
                  setCopy(target.checked ? [...copy, file] : copy.filter((other) => other !== file))
                }
              />
              <code>{file}</code>
            </label>
          ))}
        </fieldset>
      )}
      <OtherTerms terms={start.terms} />
      {!whole && (
        <div className="row">
          <button type="button" className="link" onClick={() => setWhole(true)}>
            {t.projects.moreOptions}
          </button>
        </div>
      )}
      {lacksCheck && <Notice text={t.projects.noVerify} />}
      <Failure error={add.error} />
      <SubmitRow
        label={isChange ? t.projects.acceptChange : t.projects.accept}
        disabled={add.isPending || (brief === true && lacksCheck)}
        cancel={close}
      />
    </form>
  );
}

/** What only the project file sets, where it differs from the user's settings. */
function OtherTerms({ terms }: { terms: Terms }): ReactNode {
  const limits = [
    terms.active_minutes !== null && t.units.minutes(terms.active_minutes),
    terms.max_turns !== null && t.units.turns(terms.max_turns),
    terms.cost_cap !== null && t.projects.costCap(terms.cost_cap),
  ].filter(Boolean);
  return (
    <dl className="facts">
      {terms.mode !== "step_confirm" && <Fact label={t.pack.mode}>{t.pack.modes[terms.mode]}</Fact>}
      {limits.length > 0 && <Fact label={t.pack.limits}>{limits.join(" · ")}</Fact>}
      {terms.dnd_window && <Fact label={t.pack.quietHours}>{terms.dnd_window}</Fact>}
      {terms.protected.length > 0 && (
        <Fact label={t.projects.protected}>
          <Codes items={terms.protected} />
        </Fact>
      )}
    </dl>
  );
}
