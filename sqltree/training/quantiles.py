"""Choosing bins that follow the data, from a sketch: each column's weight in about 2,000 fine cells.

The bins depend on the values and weights alone, and not on their order, their unit or the engine.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sqltree.arrays import Bools, Floats, Ints, batched, first_best
from sqltree.engines.engine import Engine
from sqltree.schema.fields import Field
from sqltree.schema.schema import Schema
from sqltree.statistics.bins import Bins, Piece

_SKETCH_BINS = 1_000
_MAX_SKETCHES = 8
_FIELDS_PER_QUERY = 50
_COARSEST_FOR_EVEN, _COARSEST_FOR_QUANTILES = 2.5, 0.1  # a sketch cell's weight, in bins
# An even division may load a bin with this many times its share. The normal curve needs 4.5.
_MOST_LOAD = 5.0
_FEWEST_EVEN_BINS = 64


@dataclass(frozen=True)
class _Cells:
    """A field's values in ascending groups."""

    weight: Floats
    low: Floats
    high: Floats

    def __getitem__(self, part: slice | Bools | Ints) -> _Cells:
        return _Cells(self.weight[part], self.low[part], self.high[part])

    def around(self, fine_enough: _Cells) -> _Cells:
        """With these cells in place of those that cover them."""
        own = self[~np.isin(self.low, fine_enough.low)]
        parts = ("weight", "low", "high")
        both = _Cells(*(np.append(getattr(own, part), getattr(fine_enough, part)) for part in parts))
        return both[np.argsort(both.low)]


def even_bins(field: Field, n_bins: int) -> Bins:
    return Bins.of(Piece.even(field.least, field.greatest, n_bins, field.is_whole), field.is_whole)


def choose_bins(engine: Engine, schema: Schema, features: Sequence[int], n_bins: int) -> dict[int, Bins]:
    """At most n_bins for each feature: one a value if that is enough, else of like weight."""
    fields = schema.features
    chosen = {f: even_bins(fields[f], n_bins) for f in features}
    narrow = [f for f in features if fields[f].is_whole and fields[f].greatest - fields[f].least < n_bins]
    sketches = {f: even_bins(fields[f], _finer(n_bins)) for f in features if f not in narrow}
    fine_enough: dict[int, _Cells] = {}  # the cells that a sketch need not find again
    for remaining in reversed(range(_MAX_SKETCHES)):
        pending, sketches = sketches, {}
        for f, cells in _sketch(engine, schema, pending, by_logarithm=not fine_enough):
            cells, is_whole = cells.around(fine_enough[f]) if f in fine_enough else cells, fields[f].is_whole
            if remaining and (is_crowded := _crowded(cells, n_bins)).any():
                sketches[f] = Bins.of(_closer_look(cells, is_crowded, is_whole), is_whole)
                fine_enough[f] = cells[~is_crowded]
            else:
                chosen[f] = Bins.of(_pieces(cells, n_bins, is_whole, n_bins >= _FEWEST_EVEN_BINS), is_whole)
    return chosen


def bin_ends(engine: Engine, schema: Schema, bins: dict[int, Bins]) -> dict[int, tuple[Floats, Floats]]:
    """By feature: the least and the greatest value in each bin that has any."""
    return {f: (cells.low, cells.high) for f, cells in _sketch(engine, schema, bins, by_logarithm=False)}


def _finer(n_bins: int) -> int:
    """A power of two times as many, so that each lies within one of the even bins."""
    return n_bins << (_SKETCH_BINS // n_bins).bit_length()


def _sketch(
    engine: Engine, schema: Schema, sketches: dict[int, Bins], by_logarithm: bool
) -> Iterator[tuple[int, _Cells]]:
    for batch in batched(list(sketches), _FIELDS_PER_QUERY):
        fields = [(schema.features[f], _cell_sql(engine, sketches[f], by_logarithm)) for f in batch]
        position, *columns = engine.arrays(
            "training/quantile_sketch.sql", 2**16, rows=schema.rows, fields=fields
        )
        order = np.lexsort((columns[1], position))
        everything = _Cells(*(column[order].astype(float) for column in columns))
        ends = np.searchsorted(position[order], range(len(batch) + 1))
        yield from ((f, everything[start:end]) for f, start, end in zip(batch, ends, ends[1:], strict=False))


def _cell_sql(engine: Engine, bins: Bins, by_logarithm: bool) -> str:
    sql = engine.dialect.macros("training/sketch_cells.sql")
    if bins.count == 1:
        return str(sql.single(bins))
    return str(sql.by_bin_and_logarithm(bins) if by_logarithm and bins.is_even else sql.by_bin(bins))


def _crowded(cells: _Cells, n_bins: int) -> Bools:
    """The cells of several values that are heavy, or all of them if each value might have its own bin."""
    coarsest = _COARSEST_FOR_EVEN if n_bins >= _FEWEST_EVEN_BINS else _COARSEST_FOR_QUANTILES
    load = cells.weight / cells.weight.sum() * n_bins
    return np.asarray((cells.low < cells.high) & ((load > coarsest) | (len(load) <= n_bins)))


def _closer_look(cells: _Cells, is_crowded: Bools, is_whole: bool) -> Iterator[Piece]:
    """Each crowded cell divided, and each run of the others as one bin."""
    starts = np.flatnonzero(np.append(True, is_crowded[1:] | is_crowded[:-1])).tolist()
    for start, end in zip(starts, [*starts[1:], len(is_crowded)], strict=True):
        wanted = 16 + math.ceil(2 * _SKETCH_BINS * cells.weight[start] / cells.weight.sum())
        least, greatest = cells.low[start].item(), cells.high[end - 1].item()
        yield from (
            Piece.even(least, greatest, wanted, is_whole) if is_crowded[start] else [Piece(least, greatest)]
        )


def _pieces(cells: _Cells, n_bins: int, is_whole: bool, may_be_even: bool) -> list[Piece]:
    """Halve the cells' weight until an even division serves, or each part is one bin."""
    least, greatest, n_cells = cells.low[0].item(), cells.high[-1].item(), len(cells.weight)
    if n_bins == 1 or n_cells == 1:
        return [Piece(least, greatest)]
    if n_cells <= n_bins and not (may_be_even and (cells.low < cells.high).any()):
        return [Piece(low, high) for low, high in zip(cells.low.tolist(), cells.high.tolist(), strict=True)]
    even = Piece.even(least, greatest, n_bins, is_whole)
    if may_be_even and len(even) == 1:
        codes = ((cells.low - least) * even[0].scale).astype(np.int64)
        is_shared = np.bincount(codes, np.where(cells.low < cells.high, 2, 1)) > 1
        heaviest = np.bincount(codes, cells.weight)[is_shared].max(initial=0)
        if heaviest <= _MOST_LOAD * cells.weight.sum() / n_bins:
            return even
    share = cells.weight.cumsum()[:-1] / cells.weight.sum()
    n_left = int(first_best(1 - np.abs(share - n_bins // 2 / n_bins))) + 1
    bins_left = max(round(n_bins * float(share[n_left - 1]) + 1e-9), 1, n_bins - (n_cells - n_left))
    bins_left = min(bins_left, n_left, n_bins - 1)
    halves = (cells[:n_left], bins_left), (cells[n_left:], n_bins - bins_left)
    return [piece for half in halves for piece in _pieces(*half, is_whole, may_be_even)]
