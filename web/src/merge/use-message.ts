import { useEffect, useEffectEvent } from "react";
import { useDraft } from "../ui/use-draft";

/** The line by which Wilco knows its work in the target branch. It names the round. */
const TRAILER = /^Wilco-Task: .*$/m;

/** A commit message as the user edited it. It outlasts the new round that Combine may start, and then names that round. */
export function useMessage(key: string, suggested: string): [string, (text: string | null) => void] {
  const [message, setMessage] = useDraft(key, suggested);
  const trailer = TRAILER.exec(suggested)?.[0];
  const renew = useEffectEvent((trailer: string): void => {
    const renewed = message.replace(TRAILER, () => trailer);
    if (renewed !== message) setMessage(renewed);
  });
  useEffect(() => {
    if (trailer) renew(trailer);
  }, [trailer]);
  return [message, setMessage];
}
