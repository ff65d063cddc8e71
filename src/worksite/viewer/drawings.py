"""The route behind the page's Drawing button: what is on show, from the page's camera, as SVG."""

import json
import math
import threading
from collections.abc import Callable, Mapping

import numpy as np
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from worksite.errors import InputError
from worksite.geometry.vectors import Array
from worksite.model.figures import Figure
from worksite.recording.frames import Json
from worksite.recording.reader import Moment, Recording
from worksite.recording.stage import Cursor
from worksite.scene.simulation import Simulation
from worksite.viewer.server import BAD_REQUEST, TOO_MANY

Showing = tuple[str, list[Figure], dict[int, Array]]
"""A title, the figures, and their poses."""

_SIZE = 240.0  # mm


def shown_live(simulation: Simulation | None) -> Showing:
    """The last capture, which any thread may read."""
    if simulation is None or (frame := simulation.stage.frame(Cursor())) is None:
        raise InputError("nothing is on show yet")
    poses = dict(zip(frame.poses["thing"].tolist(), frame.poses, strict=True))
    things = {thing["id"]: thing for thing in map(json.loads, frame.things) if thing["id"] in poses}
    return _showing(simulation.scene(), Moment(frame.time, things, poses, None))


def shown_in(recording: Recording, time: float) -> Showing:
    with recording.reading():
        return _showing(recording.scene, recording.at(min(max(time, 0.0), recording.duration)))


def _showing(scene: Json, moment: Moment) -> Showing:
    from worksite.viewer.figures import figures_of

    return str(scene["title"]), *figures_of(scene, moment)


def drawing_route(shown_at: Callable[[float], Showing]) -> Route:
    """One drawing is made at a time, in a worker thread."""
    busy = threading.Lock()

    def respond(request: Request) -> Response:
        if not busy.acquire(blocking=False):
            return PlainTextResponse("Another drawing is being made. Try again in a moment.", TOO_MANY)
        try:
            svg = _svg(request.query_params, shown_at)
        except InputError as error:
            return PlainTextResponse(str(error), BAD_REQUEST)
        finally:
            busy.release()
        headers = {"Content-Disposition": "attachment", "Cache-Control": "no-store"}
        return Response(svg, media_type="image/svg+xml", headers=headers)

    return Route("/drawing", respond)


def _svg(query: Mapping[str, str], shown_at: Callable[[float], Showing]) -> str:
    from worksite.drawing import layout
    from worksite.drawing.lenses import Lens
    from worksite.drawing.picture import picture_of
    from worksite.drawing.sources import source_of_figures
    from worksite.drawing.subject import CREASE_ANGLE
    from worksite.drawing.svg import svg_of

    eye, target = (_numbers(query, name, 3) for name in ("eye", "target"))
    (fov,), (aspect,), (near,), (time,) = (_numbers(query, name, 1) for name in ("fov", "aspect", "near", "time"))
    camera = Lens(eye=eye, target=target, fov=math.radians(fov), aspect=aspect, near=near).camera(np.array([target]))
    source = source_of_figures(*shown_at(time))
    poses = source.poses(None)
    picture = picture_of(source.subject(CREASE_ANGLE, True, poses, camera.eye), poses, camera)
    return svg_of(layout.single(source.title, picture, layout.Notes(), None, _SIZE))


def _numbers(query: Mapping[str, str], name: str, count: int) -> list[float]:
    try:
        values = [float(word) for word in query.get(name, "").split(",")]
    except ValueError:
        values = []
    if len(values) != count or not all(map(math.isfinite, values)):
        raise InputError(f"{name} must be {'a number' if count == 1 else 'three numbers'}")
    return values
