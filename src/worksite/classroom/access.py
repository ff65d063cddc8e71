"""Whose token a request has."""

from starlette.requests import HTTPConnection

from worksite.classroom.register import Trainee
from worksite.classroom.room import Room
from worksite.viewer.guard import Tokens


def key_of(connection: HTTPConnection) -> str:
    return connection.query_params.get("token", "")


class Access:
    """The instructor has the server's token for driving, and the address for joining has the one for watching."""

    def __init__(self, room: Room, tokens: Tokens) -> None:
        self._register, self._tokens = room.register, tokens

    def is_instructor(self, connection: HTTPConnection) -> bool:
        return self._tokens.may_drive(connection)

    def may_join(self, connection: HTTPConnection) -> bool:
        return self._tokens.may_watch(connection)

    def trainee(self, connection: HTTPConnection) -> Trainee | None:
        return self._register.with_key(key_of(connection))

    def is_known(self, connection: HTTPConnection) -> bool:
        key = key_of(connection)
        return bool(self.may_join(connection) or self._register.with_key(key) or self._register.claim_with(key))
