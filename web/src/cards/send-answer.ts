import { api } from "../api/client";
import { onButtonAnswer } from "../call/conversation";
import { updateConversation } from "../call/store";

/** For an answer with words of the user's, whose refusal the card itself must show. */
export const sendAnswer: typeof api.answerCard = (...request) => {
  updateConversation(onButtonAnswer);
  return api.answerCard(...request);
};
