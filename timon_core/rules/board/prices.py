"""What a model call costs at list prices, for CLIs that report only its tokens."""

from timon_core.rules.lazy import frozen
from timon_core.rules.missions.turns import Spend


@frozen(kw_only=True)
class Call:
    """`read` counts the cached tokens too. `cost_usd` is the CLI's own figure."""

    model: str | None
    read: int
    written: int
    cache_read: int = 0
    cache_written: int = 0
    cost_usd: float | None = None


def spend_of_call(call: Call) -> Spend:
    if call.cost_usd is not None:
        return Spend(call.read, call.written, call.cost_usd)
    if (estimate := _list_price(call)) is None:
        return Spend(call.read, call.written, unpriced=(call.model or "unnamed")[:100])
    return Spend(call.read, call.written, estimate, estimated=True)


def _list_price(call: Call) -> float | None:
    """From the table that comes with the package. Nothing is fetched."""
    from genai_prices import Usage, calc_price

    try:
        usage = Usage(
            input_tokens=max(call.read, call.cache_read + call.cache_written),
            output_tokens=call.written,
            cache_read_tokens=call.cache_read,
            cache_write_tokens=call.cache_written,
        )
        # What comes before a slash names the provider that resells it.
        return float(calc_price(usage, (call.model or "").rpartition("/")[2]).total_price)
    except LookupError:
        return None
