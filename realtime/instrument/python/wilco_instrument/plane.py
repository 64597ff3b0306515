"""Asking, and waiting for a person. No grant is kept: every effect is a decision of its own."""

from __future__ import annotations

import re
import sys
import time
from collections.abc import Generator
from contextlib import suppress
from typing import Any

from wilco_instrument import CouldNotAsk, Denied, Suspended
from wilco_instrument.context import own_work
from wilco_instrument.plan import Plan
from wilco_instrument.question import Question
from wilco_instrument.wire import UnknownMember, exchange

POLL_SECONDS = 0.25
# A pending approval outlives a restart of the daemon, so a wait does too.
POLLS_WITHOUT_ANSWER = 120


class Plane:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._takes_descriptions = True

    def ask(self, question: Question) -> str:
        """Returns the decision that allows the effect, or raises."""
        steps = self._steps(question)
        while (decision := next(steps)) is None:
            with own_work():
                time.sleep(POLL_SECONDS)
        return decision

    async def ask_without_blocking(self, question: Question) -> str:
        try:
            asyncio = sys.modules["asyncio"]
            loop = asyncio.get_running_loop()
        except (KeyError, RuntimeError):
            loop = None
        if loop is None:
            return self.ask(question)
        steps = self._steps(question)
        while (decision := await loop.run_in_executor(None, next, steps)) is None:
            await asyncio.sleep(POLL_SECONDS)
        return str(decision)

    def chain_end(self, start: int) -> int:
        """The sequence that the scope's next entry will have."""
        while True:
            target = f"/scopes/{self._plan['scope']}/evidence?contract_generation=1&from_sequence={start}"
            page = exchange(self._plan["socket"], target)
            start += len(page["entries"])
            if not page["entries"] or page.get("next_from") is None:
                return start

    def _steps(self, question: Question) -> Generator[str | None, None, None]:
        """Yields None for each pause, and last the decision."""
        subject = f"{question.description} ({question.capability})"
        answer = self._decide(question)
        while answer["outcome"] == "suspend":
            approval = answer.get("approval_ref")
            how = f"`wilco approvals approve {approval} --scope {self._plan['scope']}`"
            if not self._plan["wait"]:
                raise Suspended(f"suspended: {subject}. Answer its card or run {how}, then run the program again")
            with suppress(OSError, ValueError):
                print(f"wilco: waiting: {subject}. Answer its card or run {how}", file=sys.stderr, flush=True)
            if (yield from self._wait_for(str(approval))) == "expired":
                raise Suspended(f"suspended: {subject}. Nobody answered in time. Run the program again to ask anew")
            # This suspends again if an identical ask has used the approval first.
            answer = self._decide(question)
        if answer["outcome"] != "allow":
            why = f"`wilco explain {answer['decision_ref']} --scope {self._plan['scope']}`"
            raise Denied(f"denied: {subject}: {answer.get('reason')}. See {why}")
        yield answer["decision_ref"]

    def _decide(self, question: Question) -> dict[str, Any]:
        body: dict[str, object] = {
            "contract_generation": 1,
            "capability": question.capability,
            "scope": self._plan["scope"],
            "arguments_digest": question.digest,
            "correlation": self._plan["correlation"],
        }
        answer = None
        if self._takes_descriptions:
            try:
                answer = exchange(self._plan["socket"], "/decisions", {**body, "description": question.description})
            except UnknownMember:
                self._takes_descriptions = False
        if answer is None:
            answer = exchange(self._plan["socket"], "/decisions", body)
        is_decision = answer.get("outcome") in ("allow", "deny", "suspend") and answer.get("decision_ref")
        if not is_decision or answer.get("capability") != question.capability:
            raise CouldNotAsk(f"could not ask: the answer at {self._plan['socket']} is no decision. Check --socket")
        return answer

    def _wait_for(self, approval: str) -> Generator[None, None, object]:
        reference = re.sub(r"[^\w.~-]", lambda char: f"%{ord(char[0]):02X}", approval)
        target = f"/approvals/{reference}?contract_generation=1&scope={self._plan['scope']}"
        state, unanswered = "pending", 0
        while state == "pending":
            yield None
            try:
                state, unanswered = exchange(self._plan["socket"], target).get("state", "unknown"), 0
            except CouldNotAsk:
                unanswered += 1
                if unanswered > POLLS_WITHOUT_ANSWER:
                    raise
        return state
