const ASK_EVERY_MS = 3000;

async function reloadOnceReachable() {
  const response = await fetch("/health").catch(() => null);
  if (response?.ok) location.reload();
  else setTimeout(reloadOnceReachable, ASK_EVERY_MS);
}

document.querySelector("button").addEventListener("click", () => location.reload());
setTimeout(reloadOnceReachable, ASK_EVERY_MS);
