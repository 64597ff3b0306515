export const devices = {
  devices: {
    subtitle:
      "From a paired phone you can talk, start tasks, answer an agent and review its work. Merging and settings stay here.",
    off: "Phones cannot reach Wilco yet",
    offHint:
      "Stop Wilco and start it again with this command. Phones that you pair can then reach it on your local network, encrypted.",
    invite: "Pair a phone",
    inviteHint:
      "The phone must be on the same network. Its browser warns you the first time: go on, and the page shows how to trust Wilco.",
    showTicket: "Show a QR code",
    newTicket: "New ticket",
    ticket: "Ticket",
    qr: (address: string) => `QR code that opens ${address}`,
    until: (time: string) => `Scan the code, or type this on the phone. It works once, until ${time}.`,
    expired: "The ticket has expired. Make a new one.",
    address: "Address",
    byName: "The name outlasts a change of address. If the phone cannot find it, choose another.",
    byAddress: "A phone paired this way works only for as long as this machine keeps the address.",
    fingerprint: "The certificate's SHA-256 fingerprint",
    compareFingerprint: "Trust the certificate on a phone only if its settings show the same.",
    request: "Request to pair",
    wants: (name: string, address: string) => `${name}, at ${address}, wants to pair`,
    compareCode: "Confirm only if the phone in your hand shows this code.",
    confirm: "Confirm",
    refuse: "Refuse",
    paired: "Paired devices",
    none: "None yet.",
    history: (paired: string, seen: string | null) =>
      `Paired ${paired} · ${seen ? `Last seen ${seen}` : "Not seen yet"}`,
    revoke: "Revoke",
    revokeNamed: (name: string) => `Revoke ${name}`,
    revokeQuestion: "It is shut out at once, and would have to be paired again.",
    revokeNow: "Revoke it",
  },
};
