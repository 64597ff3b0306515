import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/controls.css";
import { watchToken } from "./api/access";
import { onLocalhost } from "./api/localhost";
import { queryClient } from "./api/queries";
import { resumeSession } from "./call/session";
import { watchPairing } from "./pairing/store";
import { PhoneApp } from "./phone/PhoneApp";
import { applyPreferences } from "./preferences/preferences";
import { App } from "./shell/App";
import { recall } from "./storage";
import { onPhone } from "./surface";
import { ignoreRepeats } from "./ui/repeats";

const root = document.getElementById("root");
const moved = onLocalhost(location.href, recall("localStorage", "token"));
if (moved) location.replace(moved);
else if (root) {
  if (onPhone) {
    await watchPairing();
    // A browser refuses it until the certificate is trusted. Only the offline page is lost.
    navigator.serviceWorker?.register("/service-worker.js").catch(() => undefined);
  } else watchToken();
  await applyPreferences().catch((error: unknown) => {
    // With no language loaded, this is said in each.
    root.textContent = "Check that Wilco is running, then reload the page. 请确认 Wilco 正在运行，然后刷新页面。";
    throw error;
  });
  await resumeSession();
  ignoreRepeats();
  createRoot(root).render(
    <StrictMode>
      <QueryClientProvider client={queryClient}>{onPhone ? <PhoneApp /> : <App />}</QueryClientProvider>
    </StrictMode>,
  );
}
