const LOOPBACK = ["127.0.0.1", "[::1]"];

/**
 * Passkeys are bound to the name `localhost`, so a console opened by number moves there. Null if it can stay.
 * Storage does not follow it, so a stored token goes along as a spare, which never replaces one found there.
 */
export function onLocalhost(address: string, storedToken: string | null): string | null {
  const url = new URL(address);
  if (url.protocol !== "http:" || !LOOPBACK.includes(url.hostname)) return null;
  url.hostname = "localhost";
  const bringsToken = new URLSearchParams(url.hash.slice(1)).has("token");
  if (storedToken && !bringsToken) url.hash = new URLSearchParams({ spare: storedToken, route: url.hash }).toString();
  return url.href;
}
