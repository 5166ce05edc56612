"""What an ACP agent has used. The protocol requires no figure, so what is lacking is estimated."""

from typing import Literal

from attrs import evolve

from timon_core.backends.streams import count
from timon_core.rules.board.prices import Call, spend_of_call
from timon_core.rules.missions.turns import Spend

# What the `usage` in the response to a prompt covers. The protocol does not say.
Covers = Literal["process", "prompt", "last_call", "unknown"]

_CHARACTERS_IN_A_TOKEN = 4
_OWN_PROMPT = 30_000  # Characters, with the tools. About what opencode sends.


class Meter:
    """Each call is booked as an estimate, which the agent's own figures replace when they come."""

    def __init__(self, before: Spend, covers: Covers) -> None:
        self.model: str | None = None
        self.calls = 0
        self._before, self._covers = before, covers
        self._total = Spend() if covers == "process" else before  # As it was last told.
        self._settled = Spend()
        self._guesses: list[Call] = []
        self._guessed = Spend()
        self._settled_guesses = False
        self._tells_calls = False
        # In characters. A guess at what is unseen is made only where it will be corrected.
        self._context, self._written = _OWN_PROMPT * (covers == "last_call"), 0
        self._cost: float | None = None  # The agent's own figure for this turn.
        self._since_cost = 0.0

    @property
    def has_guessed(self) -> bool:
        return self._settled_guesses or bool(self._guesses)

    @property
    def spend(self) -> Spend:
        spend = self._settled + self._guessed
        if self._cost is not None:
            cost = round(self._cost + self._since_cost, 9)
            spend = evolve(spend, cost_usd=cost, estimated=self._since_cost > 0, unpriced=None)
        return evolve(spend, estimated=spend.estimated or self.has_guessed)

    def read(self, text: str) -> None:
        self._context += len(text)

    def wrote(self, text: str) -> None:
        self._context += len(text)
        self._written += len(text)

    def size_context(self, tokens: int) -> None:
        self._context = tokens * _CHARACTERS_IN_A_TOKEN or self._context

    def guess_call(self) -> None:
        """It reads the whole context. So that a cap binds, none of that is taken to be cached."""
        self.calls += 1
        if self._tells_calls:
            return
        read = self._context // _CHARACTERS_IN_A_TOKEN
        call = Call(model=self.model, read=read, written=self._take_written())
        self._guesses += [call]
        self._guessed += (spend := spend_of_call(call))
        self._since_cost += spend.cost_usd or 0

    def forget_call(self) -> None:
        """The last one was turned away."""
        self._guesses = self._guesses[:-1]
        self._guessed = sum(map(spend_of_call, self._guesses), Spend())

    def tell_call(self, usage: object, model: str | None = None) -> None:
        self._tells_calls = True
        self._settle(spend := spend_of_call(_call(usage, model or self.model)))
        self._since_cost += spend.cost_usd or 0

    def tell_total(self, usage: object) -> None:
        """All tokens so far."""
        if not self._tells_calls:
            self._settle(self._priced(self._growth(_call(usage, self.model))))

    def tell_cost(self, total: float) -> None:
        """The session's cost so far. One that has gone down was counted afresh."""
        before = self._before.cost_usd or 0
        self._cost, self._since_cost = total - before if total >= before else total, 0

    def end_prompt(self, usage: object) -> None:
        told = _call(usage, self.model)
        if not self._guesses and (self._tells_calls or self._covers != "process"):
            return
        if told.read and self._covers == "process":
            self.tell_total(usage)
        elif told.read and self._covers == "prompt":
            self._settle(self._priced(told))
        elif told.read and self._covers == "last_call":
            self._settle_by_last(told)
        elif self._guesses:
            least = self._priced(self._growth(told)) if told.read else Spend()
            guessed = self._guessed + Spend(0, self._take_written())
            self._settled_guesses = True
            self._settle(max(guessed, least, key=lambda each: each.input_tokens or 0))

    def _settle_by_last(self, last: Call) -> None:
        """By as much as its guess was off, so were those of the others."""
        *earlier, guess = self._guesses
        off = last.read - guess.read
        spend = spend_of_call(last) + Spend(0, guess.written)
        for number, call in enumerate(earlier):
            read = max(call.read + off, 0)
            cached = read * last.cache_read // last.read if number else 0
            spend += spend_of_call(evolve(call, read=read, cache_read=cached))
        self._settled_guesses |= bool(earlier)
        self._settle(spend)
        self.size_context(last.read + last.written)

    def _settle(self, spend: Spend) -> None:
        self._settled += spend
        self._guesses, self._guessed, self._written = [], Spend(), 0

    def _growth(self, total: Call) -> Call:
        now = Spend(total.read, total.written)
        new, self._total = now.since(self._total), now
        share = (read := new.input_tokens or 0) / (total.read or 1)
        return Call(
            model=total.model,
            read=read,
            written=new.output_tokens or 0,
            cache_read=int(total.cache_read * share),
            cache_written=int(total.cache_written * share),
        )

    def _priced(self, calls: Call) -> Spend:
        """By the average call, since a very long one has a higher price for each token."""
        number = len(self._guesses) or 1
        average = spend_of_call(
            Call(
                model=calls.model,
                read=calls.read // number,
                written=calls.written // number,
                cache_read=calls.cache_read // number,
                cache_written=calls.cache_written // number,
            )
        )
        cost = average.cost_usd and average.cost_usd * number
        return evolve(average, input_tokens=calls.read, output_tokens=calls.written, cost_usd=cost)

    def _take_written(self) -> int:
        written, self._written = self._written, 0
        return written // _CHARACTERS_IN_A_TOKEN


def _call(usage: object, model: str | None) -> Call:
    """Some leave cached tokens out of `inputTokens`, but none out of the total."""
    written = count(usage, "outputTokens")
    return Call(
        model=model,
        read=max(count(usage, "inputTokens"), count(usage, "totalTokens") - written),
        written=written,
        cache_read=count(usage, "cachedReadTokens"),
        cache_written=count(usage, "cachedWriteTokens"),
    )
