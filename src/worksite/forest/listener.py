"""What the forest tells those who follow it."""

from worksite.forest.stem import Stem


class ForestListener:
    """Is told of every piece that is made or laid to rest. This one does nothing about it."""

    def felled(self, tree: Stem) -> None:
        pass

    def jointed(self, tree: Stem) -> None:
        """It has gained or lost a hinge, and so has other bodies."""

    def topped(self, tree: Stem, sections: dict[int, int]) -> None:
        """Its top has broken off. These are the bodies of that, each with its section."""

    def levered_out(self, tree: Stem, body: int) -> None:
        """Its snag has left the ground, as this body."""

    def cut(self, stem: Stem, piece: Stem) -> None:
        """The piece has been sawn from the stem."""

    def delimbed(self, tree: Stem, first: int, bodies: list[int]) -> None:
        """The bodies are those of its branches from number `first` on."""

    def settled(self, body: int) -> None:
        """It has become slash, and its body is gone."""
