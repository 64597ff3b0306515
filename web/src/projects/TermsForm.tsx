import { useState, type ReactNode, type SyntheticEvent } from "react";
import { api } from "../api/client";
import { useWrite } from "../api/queries";
import { shellLine } from "../format";
import { t } from "../strings";
import { Codes, Fact } from "../ui/Facts";
import { Failure, Notice } from "../ui/Notice";
import { SubmitRow } from "../ui/SubmitRow";
import type { NewProject, Terms, VerifyCommand } from "../wire";
import { allOf, LineList } from "./LineList";

const KINDS: Terms["kind"][] = ["coding", "writing"];

const asVerify = (line: string): VerifyCommand => ({ name: "verify", argv: ["sh", "-c", line] });
const asSetup = (line: string): VerifyCommand => ({ ...asVerify(line), name: "setup" });
const shown = ({ argv }: VerifyCommand): string => shellLine(argv);

type Props = { start: Required<NewProject>; couldCopy: string[]; close: () => void };

export function TermsForm({ start, couldCopy, close }: Props): ReactNode {
  const [verify, setVerify] = useState({ items: start.verify, typed: "" });
  const [setup, setSetup] = useState({ items: start.terms.setup, typed: "" });
  const [allowances, setAllowances] = useState({ items: start.terms.allowances, typed: "" });
  const [copy, setCopy] = useState(start.terms.copy);
  const [network, setNetwork] = useState(start.terms.verify_network);
  const [kind, setKind] = useState(start.terms.kind);
  const add = useWrite(api.addProject);
  const checks = allOf(verify, asVerify);
  const offered = [...new Set([...start.terms.copy, ...couldCopy])];
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    const terms = {
      ...start.terms,
      setup: allOf(setup, asSetup),
      allowances: allOf(allowances, String),
      kind,
      copy,
      verify_network: network,
    };
    add.mutate({ path: start.path, verify: checks, terms }, { onSuccess: close });
  };
  return (
    <form className="terms-form" onSubmit={submit}>
      <fieldset className="terms">
        <legend>{t.pack.kind}</legend>
        {KINDS.map((choice) => (
          <label key={choice} className="choice">
            <input type="radio" name="kind" checked={kind === choice} onChange={() => setKind(choice)} />
            {t.pack.kinds[choice]}
          </label>
        ))}
      </fieldset>
      <div className="stack">
        <LineList words={t.projects.verify} lines={verify} change={setVerify} parse={asVerify} show={shown} />
        <label className="choice">
          <input type="checkbox" checked={network} onChange={({ target }) => setNetwork(target.checked)} />
          {t.projects.network}
        </label>
      </div>
      <LineList words={t.projects.setup} lines={setup} change={setSetup} parse={asSetup} show={shown} />
      <LineList words={t.projects.allowances} lines={allowances} change={setAllowances} parse={String} show={String} />
      {offered.length > 0 && (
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
      {kind === "coding" && checks.length === 0 && <Notice text={t.projects.noVerify} />}
      <Failure error={add.error} />
      <SubmitRow label={t.projects.accept} disabled={add.isPending} cancel={close} />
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
