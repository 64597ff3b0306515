import { useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { api } from "../api/client";
import { queries, useWrite } from "../api/queries";
import { shortTime } from "../format";
import { t } from "../strings";
import { Confirm } from "../ui/Confirm";
import { EditableName } from "../ui/EditableName";
import { Loaded } from "../ui/Loaded";
import { Failure, Notice } from "../ui/Notice";
import { Page } from "../ui/Page";
import { useDisclosure } from "../ui/use-disclosure";
import type { Passkey } from "../wire";
import { removePasskey } from "./ceremonies";
import { Added, Enrol } from "./Enrol";

export function PasskeysPage(): ReactNode {
  // How many there were once the last was added, so that a removal ends the message.
  const [addedAs, setAddedAs] = useState<number | null>(null);
  return (
    <Page title={t.nav.pages.passkeys} subtitle={t.passkeys.subtitle}>
      <Loaded query={useQuery(queries.passkeys)}>
        {(passkeys) => (
          <>
            {passkeys.length > 0 && (
              <ul className="panel divided" aria-label={t.nav.pages.passkeys}>
                {passkeys.map((passkey) => (
                  <Enrolled key={passkey.id} passkey={passkey} isOnly={passkeys.length === 1} />
                ))}
              </ul>
            )}
            {addedAs === passkeys.length && <Added />}
            <div className="panel padded">
              <Enrol
                key={passkeys.length}
                first={passkeys.length === 0}
                added={() => setAddedAs(passkeys.length + 1)}
              />
            </div>
            {passkeys.length > 0 && <Notice text={t.passkeys.lost} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Enrolled({ passkey, isOnly }: { passkey: Passkey; isOnly: boolean }): ReactNode {
  const { id, name, created_at, used_at } = passkey;
  const [asks, opener, close] = useDisclosure();
  const remove = useWrite(removePasskey);
  return (
    <li className="row">
      <div className="grow">
        <EditableName as="h2" name={name} rename={(name) => api.renamePasskey(id, { name })} />
        <p className="muted small">{t.passkeys.history(shortTime(created_at), used_at && shortTime(used_at))}</p>
      </div>
      <button
        aria-label={t.passkeys.removeNamed(name)}
        disabled={remove.isPending}
        {...(isOnly ? opener : { onClick: () => remove.mutate(id) })}
      >
        {t.passkeys.remove}
      </button>
      {asks && isOnly && (
        <Confirm
          question={t.passkeys.onlyOne}
          label={t.passkeys.removeAnyway}
          disabled={remove.isPending}
          confirm={() => remove.mutate(id)}
          cancel={close}
        />
      )}
      <Failure error={remove.error} />
    </li>
  );
}
