"""Divide work among concurrent git processes."""

import os


def get_batch_size(item_count: int, min_size: int, max_size: int) -> int:
    """Return the size from `min_size` to `max_size` that comes closest to one batch of `item_count` per CPU."""
    return min(max(-(-item_count // (os.cpu_count() or 1)), min_size), max_size)


def split_into_batches[T](items: list[T], min_size: int, max_size: int) -> list[list[T]]:
    size = get_batch_size(len(items), min_size, max_size)
    return [items[start : start + size] for start in range(0, len(items), size)]
