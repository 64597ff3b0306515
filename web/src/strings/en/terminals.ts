import type { Matter, TerminalName, TerminalState } from "../../wire";

export const terminals = {
  terminals: {
    title: "Your terminals",
    hint: "Agents that you started yourself. Wilco calls you when one has been waiting.",
    noneConnected: "Connect Claude Code or Codex, and the sessions that you start yourself show up here.",
    noneOpen: (agents: string[]) =>
      `${agents.join(" and ")} ${agents.length > 1 ? "are" : "is"} connected, but no session is open. The next that you start shows up here.`,
    name: ({ agent, project, number }: TerminalName) => `${agent}${number > 1 ? ` ${number}` : ""} in ${project}`,
    states: { working: "Working", waiting: "Waiting for you", finished: "Finished" } satisfies Record<
      TerminalState,
      string
    >,
    notAsked: "Nothing has been asked yet.",
    queued: "Your instruction follows when this turn ends.",
    stepAway: "I'm stepping away",
    comeBack: "I'm back",
    isAway: "You are away, so every prompt and finished turn calls you at once.",
    tell: "Tell it",
    tellOne: (name: string) => `Tell ${name}`,
    instruction: "Its next instruction",
    answer: "Your answer",
    grade: "Risk",
    grades: { S0: "Only reads", S1: "Low", S2: "Needs care", S3: "High" },
    onlyThere: "Answer this in its terminal.",
    stepAwayFirst: "Codex hands its prompts to Wilco only after you have said that you are stepping away.",
    cards: {
      permission: { name: "Your terminal asks", accept: "Allow once", reject: "Refuse" },
      question: { name: "A question", reject: "Not here" },
      finished: { name: "Finished" },
      notice: { name: "A message" },
      undelivered: { name: "This did not arrive" },
      read_back: { name: "For your terminal", accept: "Pass it on", reject: "Discard" },
    } satisfies Record<Matter["what"], unknown>,
    dismiss: "Dismiss",
    connecting: {
      title: "Connect your terminal",
      hint: "Let the agent that you run yourself call you by voice or on your phone.",
      connect: "Connect",
      connectOne: (name: string) => `Connect ${name}`,
      disconnect: "Disconnect",
      disconnectOne: (name: string) => `Disconnect ${name}`,
      connected: "Connected",
      notFound: "Not found on this computer",
      adds: "This will be added. Everything else in these files stays as it is.",
      confirm: "Add it",
      restart: {
        claude: "It takes effect when Claude Code next starts.",
        codex: "It takes effect when Codex next starts, and you have trusted the new hooks there.",
      },
      other: "Another agent",
      otherHint: "Add this to its MCP settings. It can then ask you aloud, and read and propose notes.",
    },
  },
};
