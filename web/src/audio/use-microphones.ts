import { useEffect, useState } from "react";

/** The microphones that the browser names. It names none until one has been allowed, so `open` has them read again. */
export function useMicrophones(open: boolean): MediaDeviceInfo[] {
  const [microphones, setMicrophones] = useState<MediaDeviceInfo[]>([]);
  useEffect(() => {
    // An insecure page has none.
    const devices = navigator.mediaDevices as MediaDevices | undefined;
    const isNamedInput = ({ kind, label, deviceId }: MediaDeviceInfo): boolean =>
      kind === "audioinput" && label !== "" && deviceId !== "default";
    const read = (): void =>
      void devices?.enumerateDevices().then(
        (all) => setMicrophones(all.filter(isNamedInput)),
        () => setMicrophones([]),
      );
    read();
    devices?.addEventListener("devicechange", read);
    return () => devices?.removeEventListener("devicechange", read);
  }, [open]);
  return microphones;
}
