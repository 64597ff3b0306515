import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { queries } from "../api/queries";
import { Switches } from "../preferences/Switches";
import { t } from "../strings";
import { Page } from "../ui/Page";

export function ThisPhone(): ReactNode {
  const status = useQuery(queries.status).data;
  const words = t.phone;
  return (
    <Page title={words.title} subtitle={status?.device ? words.pairedAs(status.device) : t.common.loading}>
      <Switches />
      <ul className="panel divided">
        {words.notes.map(({ title, text }) => (
          <li key={title}>
            <h2>{title}</h2>
            <p className="muted">{text}</p>
          </li>
        ))}
      </ul>
      {status && <p className="muted small">{t.nav.version(status.version)}</p>}
    </Page>
  );
}
