import {
  startAuthentication,
  startRegistration,
  type PublicKeyCredentialCreationOptionsJSON,
  type PublicKeyCredentialRequestOptionsJSON,
} from "@simplewebauthn/browser";
import { api } from "../api/client";
import { messageOf } from "../format";
import { t } from "../strings";
import type { Challenge, MergeRequest, Signature } from "../wire";

/** Browsers give one error for a cancelled prompt, a failed fingerprint and a timeout. */
function explain(error: unknown): string {
  const name = error instanceof Error ? error.name : "";
  if (name === "NotAllowedError") return t.passkeys.notConfirmed;
  return name === "InvalidStateError" ? t.passkeys.alreadyEnrolled : t.passkeys.promptFailed(messageOf(error));
}

function fail(error: unknown): never {
  throw new Error(explain(error), { cause: error });
}

async function sign({ ceremony, options }: Challenge): Promise<Signature> {
  const { publicKey } = options as { publicKey: PublicKeyCredentialRequestOptionsJSON };
  return { ceremony, credential: await startAuthentication({ optionsJSON: publicKey }).catch(fail) };
}

const vouch = async (): Promise<Signature> => sign(await api.passkeyChallenge());

/** The first passkey takes the terminal's code. Without one, an enrolled passkey vouches. */
export async function enrol(name: string, code: string | null): Promise<void> {
  const { ceremony, options } = await api.beginEnrolment(
    code === null ? { name, vouch: await vouch() } : { name, code },
  );
  const { publicKey } = options as { publicKey: PublicKeyCredentialCreationOptionsJSON };
  await api.addPasskey({ ceremony, credential: await startRegistration({ optionsJSON: publicKey }).catch(fail) });
}

export async function removePasskey(id: string): Promise<void> {
  await api.removePasskey(id, await vouch());
}

export async function signAndMerge(task: string, request: MergeRequest): Promise<void> {
  const challenge = await api.mergeChallenge(task, request);
  const signature = await sign(challenge).catch(async (error: unknown) => {
    // The daemon spends the challenge and audits its refusal. Only the browser knows the cause.
    await api.merge(task, { ceremony: challenge.ceremony, credential: null }).catch(() => undefined);
    throw new Error(`${t.merge.notSigned} ${messageOf(error)}`, { cause: error });
  });
  await api.merge(task, signature);
}
