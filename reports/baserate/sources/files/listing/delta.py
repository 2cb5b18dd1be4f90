"""The files of a Delta table's current version, through deltalake.

Most are read as they are. One with a deletion vector, with mapped column names, or with partition values that
its path does not give, is read from a copy that has the table's own rows and columns.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import duckdb

from baserate import formatting as fmt
from baserate import resources, urls
from baserate.count.connection import connect
from baserate.errors import FetchError, SourceError, missing_extra
from baserate.redaction import redact
from baserate.sources.files.listing.bucket import Bucket, failure
from baserate.sources.files.listing.table_formats import READ_ELSEWHERE
from baserate.sources.files.log_file import LogFile, copy_path, digest, escape_glob, version_number
from baserate.sources.files.messages import display_path

# The protocol's reader features that change nothing here, or that the copy deals with.
_KNOWN_FEATURES = {
    *("columnMapping", "deletionVectors", "timestampNtz", "typeWidening", "v2Checkpoint"),
    *("vacuumProtocolCheck", "variantType"),
}
_OF_A_FILE = ("path", "size_bytes", "modification_time", "partition", "deletion_vector")

Action = Mapping[str, Any]  # the log's entry for one file


class DeltaTable:
    """The table in a folder, which is on this machine unless a `bucket` is given."""

    def __init__(self, folder: Path, bucket: Bucket | None, cache: Path) -> None:
        self._folder, self._bucket, self._cache = folder, bucket, cache
        try:
            import deltalake
        except ImportError:
            raise missing_extra(f"{self._name} is a Delta table, which", "deltalake", "delta") from None
        with self._explaining():
            self._table = deltalake.DeltaTable(urls.as_text(folder) if bucket else folder.as_uri())
            features = {
                name.removesuffix("-preview") for name in self._table.protocol().reader_features or ()
            }
            self._schema = json.loads(self._table.schema().to_json())
            self._is_mapped = (
                self._table.metadata().configuration.get("delta.columnMapping.mode", "none") != "none"
            )
        self._layout = digest(json.dumps(self._schema, sort_keys=True))
        if unknown := features - _KNOWN_FEATURES:
            raise SourceError(
                f"{self._name} uses the Delta feature {min(unknown)}, which is not read. {READ_ELSEWHERE}"
            )

    def files(self) -> dict[Path, LogFile]:
        """Each file that is part of the table now, by its own path or URL."""
        with self._explaining():
            actions = self._table.get_add_actions()
            columns = {name: actions[name].to_pylist() for name in _OF_A_FILE if name in actions.column_names}
        entries = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
        return {self._place(each): self._file(each) for each in entries}

    @property
    def _name(self) -> str:
        return display_path(self._folder)

    def _place(self, action: Action) -> Path:
        if action["path"].startswith(("/", "file:")) or "://" in action["path"]:
            raise SourceError(f"{self._name} is a shallow clone, whose files are elsewhere. {READ_ELSEWHERE}")
        return self._folder / unquote(action["path"])

    def _file(self, action: Action) -> LogFile:
        place, size, modified = self._place(action), action["size_bytes"], action["modification_time"] * 10**6
        version = version_number(action["path"], action.get("deletion_vector"))
        names = tuple(field["name"] for field in self._schema["fields"])
        in_path = {unquote(part.partition("=")[0]) for part in place.parts[len(self._folder.parts) : -1]}
        if (
            self._is_mapped
            or action.get("deletion_vector")
            or not in_path >= set(action.get("partition") or ())
        ):
            path = copy_path(self._cache, place, version, self._layout)
            return LogFile(path, size, modified, version, partial(self._write_copy, action), names)
        if self._bucket:
            download = partial(self._bucket.download, place, size, None)
            return LogFile(copy_path(self._cache, place, version), size, modified, version, download, names)
        return LogFile(place, size, modified, version, None, names)

    def _write_copy(self, action: Action, target: Path) -> None:
        import pandas as pd

        stored, downloaded = self._place(action), target.with_name(".downloaded")
        try:
            if self._bucket:
                self._bucket.download(stored, action["size_bytes"], None, downloaded)
            path = escape_glob(downloaded if self._bucket else stored)
            with closing(connect(target.parent)) as db:
                db.register("deleted", pd.DataFrame({"place": self._deleted_rows(action)}, dtype="int64"))
                held = db.sql(resources.named_sql("files/delta.stored", path=path))
                columns = _fields(self._schema, dict(zip(held.columns, held.types, strict=True)), "stored")
                for name, value in (action.get("partition") or {}).items():
                    columns[name] = (
                        f"cast({resources.literal(None if value is None else str(value))} as varchar)"
                    )
                db.execute(
                    resources.named_sql("files/delta.copy", path=path, columns=columns, target=str(target))
                )
        except duckdb.Error as error:
            cause = fmt.name(str(error).partition("\n")[0], 300)
            raise FetchError(
                f"{display_path(stored)} is part of a Delta table, and could not be copied ({cause}). "
                "Check that it is whole, and that the disk has room."
            ) from None
        finally:
            downloaded.unlink(missing_ok=True)

    def _deleted_rows(self, action: Action) -> list[int]:
        """The places in a file of the rows that its deletion vector removes."""
        if not action.get("deletion_vector"):
            return []
        [mask] = [mask for url, mask in self._masks.items() if url.endswith(f"/{unquote(action['path'])}")]
        return [place for place, is_kept in enumerate(mask.as_py()) if not is_kept]

    @cached_property
    def _masks(self) -> dict[str, Any]:
        with self._explaining():
            found = self._table.deletion_vectors().read_all()
        return {
            unquote(url): found["selection_vector"][i] for i, url in enumerate(found["filepath"].to_pylist())
        }

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # deltalake raises plain exceptions too
            if self._bucket and isinstance(error, OSError):
                raise failure(self._folder, "read as a Delta table", error) from None
            cause = fmt.name(redact(str(error)), 300).rstrip(". ")
            raise FetchError(
                f"{self._name} could not be read as a Delta table: {cause}. "
                "Check its folder _delta_log, or upgrade deltalake."
            ) from None


def _fields(struct: Mapping[str, Any], held: Mapping[str, Any], value: str) -> dict[str, str]:
    """The SQL for each field of a Delta struct that a file has, by the table's name for it."""
    stored = {
        field["name"]: (
            field["metadata"].get("delta.columnMapping.physicalName", field["name"]),
            field["type"],
        )
        for field in struct["fields"]
    }
    return {
        name: _renamed(kind, held[physical], f"{value}.{resources.identifier(physical)}")
        for name, (physical, kind) in stored.items()
        if physical in held
    }


def _renamed(kind: Any, held: Any, value: str) -> str:
    """A value of this Delta type, which DuckDB reads as the type `held`, with the table's names inside it."""
    if kind == "timestamp":  # it is in UTC, which Spark's INT96 does not say
        return f"cast({value} as timestamptz)"
    if held.id == "struct" and "fields" in kind and (fields := _fields(kind, dict(held.children), value)):
        return "{" + ", ".join(f"{resources.literal(name)}: {sql}" for name, sql in fields.items()) + "}"
    if held.id == "list":
        item = _renamed(kind["elementType"], held.children[0][1], "item")
        return value if item == "item" else f"list_transform({value}, lambda item: {item})"
    return value
