"""What one machine has cut from a tree, and what that is worth."""

from typing import NamedTuple

from worksite.forest.forest import Forest
from worksite.forest.stem import Stem
from worksite.machines.harvester_head.head import HarvesterHead
from worksite.units import CM_PER_M


class Yield(NamedTuple):
    pieces: int  # that had been cut from the tree, when this was worked out,
    top: float  # m: and where it ended
    volume: float  # m³
    length_errors: list[float]  # cm, one for each log
    value: float
    optimal: float  # its share of the most that the tree could have given
    is_processed: bool  # No log is left in it.


def yield_of(tree: Stem, forest: Forest, head: HarvesterHead) -> Yield:
    """Where two machines have cut logs from one tree, they share its optimum as they share its volume."""
    machine, (priced, optimal) = head.row.machine, forest.pricing.values(tree)
    products, errors, volume, value, whole = forest.pricing.buckers[tree.form.species].products, [], 0.0, 0.0, 0.0
    for piece, stem in zip(priced, map(forest.stem, tree.pieces), strict=True):
        whole += stem.volume * stem.is_log
        if stem.row.cut_by == machine:
            value += piece.value * (1 - stem.row.split / stem.length)
            if stem.is_log:
                volume += stem.volume
                listed = [
                    cm for product in ([piece.product] if piece.product else products) for cm in product.proposals
                ]
                errors.append(min((abs(CM_PER_M * stem.length - cm) for cm in listed), default=0.0))
    share = volume / whole if whole else float(tree.row.cut_by == machine)
    is_processed = not (tree.is_worth_keeping and head.lengths_in(tree))
    return Yield(tree.row.pieces, tree.row.top, volume, errors, value, optimal * share, is_processed)
