import { t } from "../strings";
import type { Obligation } from "../wire";

export function whose({ owner, waiting_on }: Obligation): string {
  return waiting_on ? t.obligation.waitingOn(waiting_on) : t.obligation.whose[owner];
}
