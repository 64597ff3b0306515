import { useState } from "react";
import { forget, recall, remember } from "../storage";

/** Typed text that outlasts a reload, a lost connection and a visit to another page. Null goes back to `initial`. */
export function useDraft(key: string, initial = ""): [string, (text: string | null) => void] {
  const [text, setText] = useState(() => recall("sessionStorage", key));
  const change = (text: string | null): void => {
    setText(text);
    if (text === null) forget("sessionStorage", key);
    else remember("sessionStorage", key, text);
  };
  return [text ?? initial, change];
}
