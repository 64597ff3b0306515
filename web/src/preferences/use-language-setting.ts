import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { queries } from "../api/queries";
import { useCall } from "../call/store";
import { t, useLanguage } from "../strings";
import { followLanguage } from "./preferences";

// It was worded when it happened.
useLanguage.subscribe(() => useCall.setState({ problem: null }));

/** Keeps the page in the language of the replies and the voice, wherever that is changed. */
export function useLanguageSetting(): void {
  const status = useQuery(queries.status).data;
  // Settings that cannot be read say nothing of the language.
  const setting = status?.settings_error === null ? (status.language ?? "auto") : null;
  const languageIsUnset = status?.language === null;
  useEffect(() => useCall.setState({ languageIsUnset }), [languageIsUnset]);
  useEffect(() => {
    if (setting) followLanguage(setting).catch(() => useCall.setState({ problem: t.preferences.languageFailed }));
  }, [setting]);
}
