"""The fixed log lengths."""

from worksite.forestry.trees.tree import Tree

LOG_LENGTHS = (4.3, 3.1)  # m, the preferred one first
LEAST_TOP = 0.05  # m over bark
LEAST_DBH = 0.08  # m: thinner trees are undergrowth


def possible_lengths(tree: Tree) -> list[float]:
    """Those that what is left of a tree can still give."""
    lengths = LOG_LENGTHS if tree.form.dbh >= LEAST_DBH else ()
    return [length for length in lengths if tree.form.taper.diameter(tree.butt + length) >= LEAST_TOP]
