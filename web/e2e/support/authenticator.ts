import type { CDPSession, Page } from "@playwright/test";

/** Chromium's virtual authenticator. */
export class Authenticator {
  private constructor(
    private readonly session: CDPSession,
    private readonly authenticatorId: string,
  ) {}

  static async plugInto(page: Page) {
    const session = await page.context().newCDPSession(page);
    await session.send("WebAuthn.enable");
    return Authenticator.add(session, "internal");
  }

  private static async add(session: CDPSession, transport: "internal" | "usb") {
    const { authenticatorId } = await session.send("WebAuthn.addVirtualAuthenticator", {
      options: { protocol: "ctap2", transport, hasResidentKey: true, hasUserVerification: true, isUserVerified: true },
    });
    return new Authenticator(session, authenticatorId);
  }

  /** A security key beside this one. */
  another() {
    return Authenticator.add(this.session, "usb");
  }

  async recognisesUser(isUserVerified: boolean) {
    await this.session.send("WebAuthn.setUserVerified", { authenticatorId: this.authenticatorId, isUserVerified });
  }

  /** Signs, but says in the signed data that it did not verify the user. */
  async skipsVerification(isBadUV: boolean) {
    await this.session.send("WebAuthn.setResponseOverrideBits", { authenticatorId: this.authenticatorId, isBadUV });
  }

  async isTouched(enabled: boolean) {
    const { authenticatorId } = this;
    await this.session.send("WebAuthn.setAutomaticPresenceSimulation", { authenticatorId, enabled });
  }
}
