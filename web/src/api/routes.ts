// A function for each route. Its arguments and its answer are typed by the daemon's own description of the route.

import { create } from "zustand";
import { t } from "../strings";
import { onPhone } from "../surface";
import type { paths, Problem } from "../wire";
import { useAccess } from "./access";

/** The daemon's no, with the code that says which kind. */
export class Refusal extends Error {
  readonly code: string | undefined;
  readonly field: string | undefined;

  constructor(message: string, code: string | undefined, field?: string) {
    super(message);
    this.code = code;
    this.field = field;
  }
}

/** The one field of a form that is at fault, if the daemon has named one. */
export const fieldOf = (error: Error | null): string | undefined =>
  error instanceof Refusal ? error.field : undefined;

/** Worded whenever it is shown, so that it follows a change of language. */
class Unreachable extends Error {
  get message(): string {
    return onPhone ? t.phone.unreachable : t.errors.unreachable;
  }
}

/** Whether the daemon masked a secret in something that it stored, and the user has not dismissed the notice. */
export const useSecretRemoved = create<boolean>(() => false);

/** After a change of network, a read on a dead connection would otherwise wait for minutes. */
const PHONE_READ_LIMIT_MS = 20_000;

async function send<T>(url: string, body?: object, headers: Record<string, string> = {}): Promise<T> {
  const init: RequestInit = body
    ? { method: "POST", headers: { ...headers, "Content-Type": "application/json" }, body: JSON.stringify(body) }
    : { headers, signal: onPhone ? AbortSignal.timeout(PHONE_READ_LIMIT_MS) : null };
  const response = await fetch(url, init).catch(() => {
    throw new Unreachable();
  });
  if (response.headers.has("wilco-secret-removed")) useSecretRemoved.setState(true);
  const value: unknown = await response.json().catch(() => null);
  if (response.ok && value !== null) return value as T;
  const problem = value as Partial<Problem> | null;
  throw new Refusal(
    problem?.message ?? t.errors.unexpected(response.status),
    problem?.code,
    problem?.field ?? undefined,
  );
}

async function request<T>(url: string, body?: object): Promise<T> {
  // What a device asks before it is paired takes no token.
  if (!url.startsWith("/v1/")) return send(url, body);
  const { token } = useAccess.getState();
  try {
    return await send<T>(url, body, { Authorization: `Bearer ${encodeURIComponent(token ?? "")}` });
  } catch (error) {
    // A device is told to wait only when its credential has been wrong several times.
    const code = error instanceof Refusal && error.code;
    const unknown = code === "unauthorized" || (onPhone && code === "rate_limited");
    if (unknown && token === useAccess.getState().token) useAccess.setState({ refused: true });
    throw error;
  }
}

type PathOf<Method extends "get" | "post"> = {
  [P in keyof paths]: paths[P] extends Record<Method, object> ? P : never;
}[keyof paths];
type Json<T> = { content: { "application/json": T } };
type Answer<Route> = Route extends { responses: { 200: Json<infer T> } | { 201: Json<infer T> } } ? T : never;
type Body<Route> = Route extends { requestBody: Json<infer T> } ? T : never;
type Query<Route> = Route extends { parameters: { query?: infer T } } ? NonNullable<T> : never;
/** One argument for each `{name}` in the path. */
type Ids<P> = P extends `${string}}${infer Rest}` ? [string, ...Ids<Rest>] : [];

function filled(path: string, values: unknown[]): string {
  let next = 0;
  return path.replace(/\{\w+\}/g, () => encodeURIComponent(String(values[next++])));
}

/** Not the last argument, since React Query passes more of its own. */
const afterIds = (path: string, values: unknown[]): object => values[path.split("{").length - 1] as object;

export function get<P extends PathOf<"get">>(path: P): (...ids: Ids<P>) => Promise<Answer<paths[P]["get"]>> {
  return (...ids) => request(filled(path, ids));
}

/** A GET that takes its query after the ids. */
export function search<P extends PathOf<"get">>(
  path: P,
): (...values: [...Ids<P>, Query<paths[P]["get"]>]) => Promise<Answer<paths[P]["get"]>> {
  return (...values) => {
    const given = Object.entries(afterIds(path, values)).filter(([, value]) => value !== undefined);
    const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
    return request(`${filled(path, values)}?${query}`);
  };
}

/** A POST that takes its body after the ids. */
export function post<P extends PathOf<"post">>(
  path: P,
): (...values: [...Ids<P>, Body<paths[P]["post"]>]) => Promise<Answer<paths[P]["post"]>> {
  return (...values) => request(filled(path, values), afterIds(path, values));
}

/** A POST with an empty body. */
export function trigger<P extends PathOf<"post">>(path: P): (...ids: Ids<P>) => Promise<Answer<paths[P]["post"]>> {
  return (...ids) => request(filled(path, ids), {});
}
