import { useState } from "react";
import { recall, remember } from "../storage";

/** Typed text that outlasts a reload, a lost connection and a visit to another page. */
export function useDraft(key: string): [string, (text: string) => void] {
  const [text, setText] = useState(() => recall("sessionStorage", key) ?? "");
  const change = (text: string): void => {
    setText(text);
    remember("sessionStorage", key, text);
  };
  return [text, change];
}
