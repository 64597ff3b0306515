import { useRef, useState, type RefObject } from "react";

type Opener = { ref: RefObject<HTMLButtonElement | null>; "aria-expanded": boolean; onClick: () => void };

/** Whether a part is open, the props of the button that opens it, and a way to close it that focuses that button. */
export function useDisclosure(startsOpen = false): [boolean, Opener, () => void] {
  const [open, setOpen] = useState(startsOpen);
  const ref = useRef<HTMLButtonElement>(null);
  const close = (): void => {
    setOpen(false);
    ref.current?.focus();
  };
  return [open, { ref, "aria-expanded": open, onClick: () => setOpen(!open) }, close];
}
