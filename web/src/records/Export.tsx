import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../api/client";
import { t } from "../strings";
import { Failure } from "../ui/Notice";
import { Section } from "../ui/Section";

const FILES = ["wilco.json", "ledger.md", "memory.md"];
/** Some browsers read the address only after the click has returned. */
const DOWNLOAD_START_MS = 10_000;

async function download(file: string): Promise<void> {
  const text = (await api.exportAll())[file];
  if (text === undefined) throw new Error(t.export.missing(file));
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: file }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_START_MS);
}

export function Export(): ReactNode {
  const save = useMutation({ mutationFn: download });
  return (
    <Section title={t.export.title} hint={t.export.hint}>
      <div className="row">
        {FILES.map((file) => (
          <button key={file} aria-label={t.export.download(file)} onClick={() => save.mutate(file)}>
            <Download />
            {file}
          </button>
        ))}
      </div>
      <Failure error={save.error} />
    </Section>
  );
}
