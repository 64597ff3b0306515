export const phone = {
  phone: {
    title: "This phone",
    pairedAs: (name: string) => `Paired with Wilco as ${name}.`,
    emptyHint: "Hold the button and talk, or type. Wilco keeps your list, briefs your coding agent and calls you back.",
    tap: "Tap",
    slide: "Let go to send. Slide away to cancel.",
    willCancel: "Let go to cancel",
    needsTap: "Tap here to hear replies and callbacks",
    insecure:
      "This browser does not trust the connection, so it gives no microphone or sound. Install Wilco's certificate, then reload. You can type meanwhile.",
    unreachable: "Wilco is out of reach. Check that this phone is on the same network as your desktop, then try again.",
    lost: "Wilco is out of reach. Reconnecting… What you typed is kept.",
    takeBack: "Use this phone",
    merge: "Merging is done on the desktop, with your passkey. Open this task there.",
    editPack: "To edit this pack, open it on the desktop.",
    desktopOnly: "This page is on the desktop only.",
    notes: [
      {
        title: "Done on the desktop",
        text: "Merging, editing a pack, forgetting for good, projects, models, settings, and revoking this phone.",
      },
      {
        title: "Put Wilco on your home screen",
        text: "In Safari: Share, then Add to Home Screen, and pair once more from there by typing a ticket. In Chrome: the menu, then Install app.",
      },
      {
        title: "While this page is closed",
        text: "Callbacks are spoken only while it is open. For a push at other times, set an ntfy topic in the desktop's Settings.",
      },
    ],
  },
  pairing: {
    title: "Pair this phone",
    subtitle: "Talk to Wilco, sign packs and review work, away from your desk.",
    revoked: "This phone is no longer paired. To pair it again, get a new ticket on the desktop.",
    refused: "The request was refused, or it expired. Get a new ticket on the desktop.",
    enter: "Enter the ticket",
    enterHint: "Scan the QR code on the desktop's Devices page, or type the ticket beside it. It works once.",
    name: "Name of this phone",
    someName: "My phone",
    pair: "Pair",
    confirm: "Confirm this code on the desktop",
    waiting: "Waiting for your answer there",
    trust: {
      title: "First, trust Wilco's certificate",
      why: "Once for each phone. Without it the browser warns you, and the call may not connect.",
      system: "Steps for",
      systems: { ios: "iPhone or iPad", android: "Android phone" },
      download: "Download the certificate",
      steps: {
        ios: [
          "Download it in Safari, and allow the profile.",
          "In Settings, open Profile Downloaded. Check the fingerprint under More Details, then install it.",
          "Under General, About, Certificate Trust Settings, switch on full trust for it.",
          "Come back here and reload.",
        ],
        android: [
          "Download it, and close any message about installing it.",
          "In Settings, open Security, Encryption and credentials, Install a certificate, CA certificate, and choose the file.",
          "Check its fingerprint under Trusted credentials, User.",
          "Come back here and reload.",
        ],
      },
      compare:
        "The one in your phone's settings must match the one on the desktop's Devices page. If not, remove the certificate.",
    },
  },
};
