"""A few of many, evenly spaced."""

from collections.abc import Sequence


def spread(items: Sequence[int], count: int) -> list[int]:
    """At most `count` of them, from first to last: channels all over an array, say."""
    step = max(1, len(items) / count)
    return [items[int(k * step)] for k in range(min(count, len(items)))]
