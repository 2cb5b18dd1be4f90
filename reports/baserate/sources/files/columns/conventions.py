"""What a location's files have shown about how they are written. It is kept from night to night."""

from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

DateOrder = Literal["day first", "month first"]


class DecimalMark(NamedTuple):
    """A decimal mark that a column has been seen with, in files with this delimiter."""

    delimiter: str
    column: str
    mark: str


class Conventions(BaseModel):
    """Lets a file that is ambiguous by itself be read as the earlier ones were. The reader adds to it.

    It is part of `FileCursor`, and so of the store's format: a new field needs a default.
    """

    model_config = ConfigDict(defer_build=True)

    date_orders: set[DateOrder] = Field(default_factory=set)
    decimal_marks: set[DecimalMark] = Field(default_factory=set)
    seen_columns: set[str] = Field(default_factory=set)  # those that a JSON file may leave out while null
    # By segment column: the modification time of the newest file from before the log had it.
    lacked_until: dict[str, int] = Field(default_factory=dict)
    unviewable_file: str | None = None  # a file that the rows view could not read
    view_fingerprint: str | None = None  # of the files and settings that the rows view's glob was made for
