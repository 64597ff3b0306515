import { userInfo } from "node:os";

export const PRINCIPAL = `user:${userInfo().username}`;

/** Deploys wait for a person, in this scope. */
export function deployPolicy(scope: string, { reason = "Production is live", deadlineSeconds = 3600 } = {}) {
  return `format = 1
[revision]
reason = "Deploys need a person"
[[rule]]
id = "deploys"
scope = "${scope}"
capability = "deploy.site"
principals = ["${PRINCIPAL}"]
outcome = "suspend"
reason = ${JSON.stringify(reason)}
review_deadline_seconds = ${deadlineSeconds}
`;
}
