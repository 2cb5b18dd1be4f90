"""What a location remembers from one run to the next."""

from typing import ClassVar, NamedTuple, Self

from pydantic import BaseModel, ConfigDict


class SavedCursor(NamedTuple):
    """A cursor as the store keeps it, without knowing what it holds."""

    kind: str
    version: int
    json: str


class Cursor(BaseModel):
    """How far a location has been read. Each kind of location has a subclass, and alone reads its fields.

    The fields are part of the store's format. A new one needs a default. Any other change needs a new
    `version`, and a migration that brings the saved cursors up to it.
    """

    model_config = ConfigDict(defer_build=True)

    kind: ClassVar[str] = "none"
    version: ClassVar[int] = 1

    @classmethod
    def load(cls, saved: SavedCursor | None) -> Self:
        """The saved cursor, or an empty one if there is none of this kind and version."""
        if saved is None or (saved.kind, saved.version) != (cls.kind, cls.version):
            return cls()
        return cls.model_validate_json(saved.json)

    def saved(self) -> SavedCursor:
        """This cursor, for the store."""
        return SavedCursor(self.kind, self.version, self.model_dump_json())
