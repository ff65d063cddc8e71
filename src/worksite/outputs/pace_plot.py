"""A plot of real and simulated time a tree, against the size of the stem."""

import io
import statistics
from collections.abc import Sequence

from matplotlib import style
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullFormatter

from worksite.outputs.charts import AMBER, BLUE
from worksite.timber.pace import LONGEST_GAP, Cycle

_INCHES, _DPI = (7.5, 4.8), 150
_DOT = 14  # points²
_LEAST_VOLUME = 0.01  # m³, at which smaller stems are shown
_MARGIN = 1.6  # times the volume at each end, so that two labels are always in view


def draw_pace(title: str, real: Sequence[Sequence[Cycle]], simulated: Sequence[Sequence[Cycle]]) -> bytes:
    """As a PNG. Each is given class by class."""
    with style.context("default"):
        figure = Figure(_INCHES, _DPI, layout="constrained")
        axes = figure.add_subplot(xscale="log", xlabel="Real stem, m³ over bark", ylabel="Time to the next stem, s")
        for name, colour, classes in (("Real", AMBER, real), ("Simulated", BLUE, simulated)):
            points = [[(max(k.volume, _LEAST_VOLUME), k.seconds) for k in cycles] for cycles in classes if cycles]
            if points:
                volumes, seconds = zip(*(each for own in points for each in own), strict=True)
                axes.scatter(volumes, seconds, _DOT, colour, alpha=0.45, lw=0)
                medians = [[statistics.median(part) for part in zip(*own, strict=True)] for own in points]
                axes.plot(
                    *zip(*medians, strict=True), "o-", color=colour, label=f"{name}: each stem, and medians by size"
                )
        axes.set_ylim(0, LONGEST_GAP if any(real) else None)
        least, most = axes.get_xlim() if axes.lines else (_LEAST_VOLUME, 1.0)
        axes.set_xlim(least / _MARGIN, most * _MARGIN)
        axes.xaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), major_formatter=FormatStrFormatter("%g"))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.set_title(title, parse_math=False)
        axes.grid(which="both", alpha=0.25)
        if axes.lines:
            axes.legend(loc="upper left")
        else:
            axes.text(0.5, 0.5, "No stem has a time to the next.", ha="center", transform=axes.transAxes)
        figure.savefig(picture := io.BytesIO(), format="png")
    return picture.getvalue()
