import type { MicrophoneFault } from "../../audio/microphone";
import type { ListeningFault } from "../../browser-speech/listener";
import type { ReadingFault } from "../../browser-speech/reader";
import type { Outcome } from "../../call/conversation";
import type { Phase } from "../../call/phase";
import type { SlowWork, TalkAction } from "../../wire";

export const call = {
  microphone: {
    insecure:
      "Browsers give no microphone or sound to a page on plain HTTP, except on localhost. Open it over HTTPS, or run `wilco open` on the machine that runs Wilco. You can type meanwhile.",
    unsupported: "This browser cannot record sound. Use a current Chrome, Firefox or Safari, or type.",
    denied:
      "The microphone is blocked for this page. Allow it from the icon beside the address, and in your system's privacy settings, then try again. You can type meanwhile.",
    missing: "No microphone was found. Plug one in and try again, or type.",
    busy: "The microphone is busy or could not start. Close other programs that use it, then try again.",
    lost: "The microphone was unplugged or taken away. Check it, then start the call again.",
    unknown: "The microphone could not be opened. Check your system's sound settings and try again, or type.",
  } satisfies Record<MicrophoneFault, string>,
  call: {
    label: "Call",
    phases: {
      connecting: "Connecting…",
      lost: "Disconnected",
      elsewhere: "In use elsewhere",
      noVoice: "Voice is not ready",
      opening: "Opening the microphone…",
      holding: "Listening while you hold",
      recording: "Listening until you send",
      hearing: "Hearing you",
      transcribing: "Transcribing",
      thinking: "Thinking",
      speaking: "Speaking",
      suspended: "Session closed",
      muted: "Muted",
      listening: "Listening",
      ready: "Ready",
    } satisfies Record<Phase, string>,
    hints: {
      idle: "Hold Space to talk",
      holding: "Let go to send, with Shift to edit. Esc cancels.",
      recording: "Nothing is answered until you send. Esc cancels.",
      lingering: "Microphone open; sent only while you hold",
      handsFree: "Talk over Wilco to interrupt",
      browserHandsFree: "Wilco listens when it is not speaking",
      browserSpeaking: "Esc stops the voice",
      muted: "The microphone is off",
      soundOff: "Sound is off: text only",
    },
    needsTap: "Turn on sound for callbacks",
    start: "Start call",
    hangUp: "Hang up",
    hold: "Hold to talk",
    tap: "Tap to talk",
    finish: { send: "Send it", edit: "Edit first", cancel: "Discard" } satisfies Record<TalkAction, string>,
    delay: (time: string) => `Answered in ${time}`,
    delayMeaning: "From the end of your last spoken turn until Wilco's first sound was ready",
    captions: "Captions",
    noCaptions: "What is said appears here.",
    options: {
      label: "Call options",
      microphone: "Microphone",
      systemMicrophone: "The system's choice",
      unnamed: "The browser lists your microphones once you have allowed one. Start a call first.",
      talkButton: "Talk button",
      talkButtons: { hold: "Hold, and let go to send", toggle: "Tap to start, tap to send" },
    },
    mute: "Mute",
    unmute: "Unmute",
    endTurn: "I'm done",
    stopSpeaking: "Stop",
    soundOff: "Sound off",
  },
  browserSpeech: {
    name: "Browser speech",
    disclosures: {
      both: {
        offer:
          "This browser can listen and speak for Wilco, in English or Chinese. Your audio and Wilco's replies may then leave this machine and be sent to the browser's maker.",
        label: "Browser speech is on. Your audio and Wilco's replies may be sent to the browser's maker.",
      },
      synthesisOnly: {
        offer:
          "This browser cannot recognise speech, but it can read Wilco's replies aloud while you type. The replies may then leave this machine and be sent to the browser's maker.",
        label: "Browser speech is on, for replies only. They may be sent to the browser's maker.",
      },
    },
    missing: "This browser has no speech of its own. Try Chrome, Edge or Safari, or type.",
    accept: "Use browser speech",
    decline: "Not now",
    turnOff: "Turn off",
    language: "The language you speak",
    languages: { "en-US": "English", "zh-CN": "中文" },
    listening: {
      unsupported: "This browser cannot recognise speech. Type instead, or use Chrome, Edge or Safari.",
      denied:
        "The microphone is blocked for this page. Allow it from the icon beside the address, then try again. You can type meanwhile.",
      refused:
        "This browser's speech service is switched off. Allow dictation in its or the system's settings, or type.",
      microphone: "The browser could not record. Check the microphone and try again, or type.",
      language: "The browser cannot recognise this language. Choose the other one, or type.",
      network:
        "The browser could not reach its speech service; some browsers have none. Check your connection and try again, or type.",
      stopping: "The browser's recognition keeps stopping. Close other tabs that use it and try again, or type.",
    } satisfies Record<ListeningFault, string>,
    reading: {
      noSynthesis: "This browser cannot speak. Read the reply on the Talk page, and answer cards with a tap.",
      noVoice: "The browser has no voice for this language. Install one in your system's settings, or read the reply.",
      synthesis: "The browser's voice failed. Read the reply on the Talk page, and answer cards with a tap.",
    } satisfies Record<ReadingFault, string>,
  },
  talk: {
    log: "Conversation",
    you: "You",
    unheard: "Not heard:",
    interrupted: "Interrupted",
    outcomes: {
      accepted: "Accepted",
      rejected: "Declined",
      allowed: "Allowed",
      refused: "Refused",
      dismissed: "Dismissed",
      withdrawn: "Withdrawn",
      superseded: "Replaced by a newer one",
      expired: "Expired",
    } satisfies Record<Outcome, string>,
    about: { label: "What the talk is about", project: "Project", focus: "Focus", none: "None" },
    input: "Message",
    placeholder: "Type to Wilco",
    send: "Send",
    emptyTitle: "What's on your mind?",
    emptyHint:
      "Start a call, hold to talk, or type. Wilco keeps your list, briefs your coding agent and calls you back.",
    examplesLabel: "Things to say",
    examples: ["Note this for me, call the dentist on Friday", "What's on today?", "I want a change", "Catch me up"],
    noModel:
      "Notes, reminders and tasks already work. To chat freely, add a dialog model: an AI model that Wilco talks through.",
    setUp: "Set up models",
    noAgent: "No coding agent is set, so tasks will wait.",
    chooseAgent: "Choose an agent",
    slow: "Slow mode",
    slowMeaning: "Your coding agent writes the replies, which takes 15 to 25 s each.",
    choices: "Likely answers",
    shown: "The whole reply",
    records: "What Wilco's records say",
    working: {
      answering: "Working on an answer",
      evaluating: "Getting a second opinion",
      drafting: "Drafting the plan",
      summarising: "Summarising",
    } satisfies Record<SlowWork, string>,
    overdue: "This is taking longer than usual. Ask again to start afresh.",
  },
};
