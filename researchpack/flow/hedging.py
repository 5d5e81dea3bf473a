"""Bounds what is spent on starting a link before the one ahead of it has failed."""

SHARE = 0.07  # hedges earned by each request
MOST = 3.0  # saved up at one time


class HedgeBudget:
    """A hedge that turns out to have been needed is refunded, so only waste is limited."""

    def __init__(self, opening: float) -> None:
        self._balance = opening

    def earn(self, amount: float = SHARE) -> None:
        self._balance = min(self._balance + amount, MOST)

    def refund(self) -> None:
        self.earn(1)

    def spend(self) -> bool:
        if self._balance < 1:
            return False
        self._balance -= 1
        return True
