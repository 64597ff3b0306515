import { useQuery } from "@tanstack/react-query";
import { queries } from "../api/queries";
import { phaseOf, type Phase } from "../call/phase";
import { useCall } from "../call/store";

/** What the call is doing, and whether speech would be heard if the microphone were opened. */
export function useHearing(): { phase: Phase; canListen: boolean } {
  const state = useCall();
  const ready = useQuery(queries.status).data?.voice.state === "ready";
  return {
    phase: phaseOf(state, ready),
    canListen: state.connection === "open" && (ready || state.browserSpeech === "on"),
  };
}
