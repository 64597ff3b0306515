import { QueryClient, useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { api } from "../api/client";
import { t } from "../strings";
import { Choice, TextField } from "../ui/Fields";
import { Prose } from "../ui/Prose";
import type { FoundCli, FoundEndpoint } from "../wire";
import { mayWork } from "./supply";

type Props = {
  source: FoundCli | FoundEndpoint | undefined;
  required?: boolean;
  value: string;
  set: (model: string) => void;
};

/** For names that no keyboard should correct. */
export const AS_TYPED = { autoCapitalize: "none", autoCorrect: "off", autoComplete: "off", spellCheck: false } as const;

/** Apart from the page's other queries: a listing runs a program, so it is not repeated whenever something changes. */
const listings = new QueryClient({
  defaultOptions: {
    queries: { staleTime: Infinity, retry: false, refetchOnWindowFocus: false, networkMode: "always" },
  },
});

/** No model's name holds a space. */
const ANOTHER = "another name";

/** Offers the models that its source has, and takes any other name. A text field's own list would hide all that differ from its text. */
export function ModelField({ source, required, value, set }: Props): ReactNode {
  const [typing, setTyping] = useState(false);
  const cli = source && "login" in source && mayWork(source) ? source.name : "";
  const listing = useQuery({ queryKey: [cli], queryFn: () => api.cliModels(cli), enabled: cli !== "" }, listings);
  const offered = source && "suggested" in source ? [...Object.values(source.suggested), ...source.models] : [];
  const listed = listing.data?.models;
  const names = [...new Set(listed ?? offered)];
  const isOwn = typing || (value !== "" && !names.includes(value));
  const none = required ? t.models.required : t.models.itsOwn;
  const choose = (name: string): void => {
    setTyping(name === ANOTHER);
    if (name !== ANOTHER) set(name);
  };
  const type = (name: string): void => {
    setTyping(true);
    set(name);
  };
  return (
    <>
      {names.length > 0 && (
        <Choice<string>
          label={t.models.model}
          options={{ "": none, ...Object.fromEntries(names.map((name) => [name, name])), [ANOTHER]: t.models.another }}
          value={isOwn ? ANOTHER : value}
          set={choose}
        />
      )}
      {(isOwn || names.length === 0) && (
        <TextField label={t.models.modelName} {...AS_TYPED} placeholder={none} value={value} set={type} />
      )}
      {cli !== "" && (
        <p className="listing muted small" aria-live="polite">
          <Prose text={listing.error?.message ?? (listed ? t.models.listed(listed.length) : t.models.listing)} />
        </p>
      )}
    </>
  );
}
