"""How briskly the automatic operator works."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import Field

from worksite.model.toml_tables import Section, read_section

_Share = Annotated[float, Field(strict=True, ge=0.2, le=1)]


class Manner(Section):
    crane_pace: _Share = 0.65  # of full lever: faster sets the head swinging
    driving_pace: _Share = 0.8  # of the top speed
    feed_pace: _Share = 0.65  # of full speed
    sizing_up: Annotated[float, Field(strict=True, ge=0, le=60)] = 1.5  # s spent seeing where a tree can fall

    @classmethod
    def of(cls, settings: Mapping[str, float]) -> "Manner":
        return read_section(cls, dict(settings), "The automatic operator")
