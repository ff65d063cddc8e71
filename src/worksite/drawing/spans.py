"""What is left of a segment, as spans in rising order."""

from worksite.drawing.tables import Span
from worksite.kernel import Table, inner


@inner
def start_spans(spans: Table[Span], start: float, end: float) -> None:
    spans.resize(0)
    if start < end:
        span = spans.add()
        span.start, span.end = start, end


@inner
def narrowed(start: float, end: float, at_0: float, at_1: float) -> tuple[float, float]:
    """The part of a span where a linear function is not negative. If there is none, it ends before it starts."""
    if at_0 < 0.0:
        return (1.0, 0.0) if at_1 < 0.0 else (max(start, at_0 / (at_0 - at_1)), end)
    return (start, min(end, at_0 / (at_0 - at_1))) if at_1 < 0.0 else (start, end)


@inner
def subtract(spans: Table[Span], start: float, end: float, least: float) -> bool:
    """Whether anything was taken away. Remnants shorter than `least` go too."""
    changed, index = False, 0
    while index < len(spans) and spans[index].start < end:
        span = spans[index]
        if span.end > start:
            changed = True
            before, after = start - span.start > least, span.end - end > least
            if before and after:
                spans.resize(len(spans) + 1)
                for later in range(len(spans) - 1, index, -1):
                    spans[later] = spans[later - 1]
                spans[index].end, spans[index + 1].start = start, end
            elif before:
                span.end = start
            elif after:
                span.start = end
            else:
                for later in range(index + 1, len(spans)):
                    spans[later - 1] = spans[later]
                spans.resize(len(spans) - 1)
                continue
        index += 1
    return changed
