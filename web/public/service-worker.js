// Keeps only a page that says Wilco is out of reach. The bundle and /v1 never pass through here.
const OFFLINE_FILES = ["/offline.html", "/offline.css", "/offline.js", "/icon.svg"];
/** Away from home, a private address does not refuse: it never answers. */
const PATIENCE_MS = 10_000;

const keepOfflineFiles = async () => (await caches.open("offline")).addAll(OFFLINE_FILES);

async function freshOr(request, kept) {
  const tooLate = new Promise((_, reject) => setTimeout(reject, PATIENCE_MS));
  try {
    return await Promise.race([fetch(request), tooLate]);
  } catch {
    return caches.match(kept);
  }
}

self.addEventListener("install", (event) => event.waitUntil(keepOfflineFiles().then(() => self.skipWaiting())));

self.addEventListener("fetch", (event) => {
  const { pathname } = new URL(event.request.url);
  if (event.request.mode === "navigate" && pathname === "/") {
    event.respondWith(freshOr(event.request, "/offline.html"));
    event.waitUntil(keepOfflineFiles().catch(() => undefined));
  } else if (OFFLINE_FILES.includes(pathname)) {
    event.respondWith(caches.match(pathname).then((kept) => kept ?? fetch(event.request)));
  }
});
