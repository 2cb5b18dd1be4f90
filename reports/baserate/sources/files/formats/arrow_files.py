"""Feather and Arrow IPC files and streams. pyarrow writes each as Parquet, which DuckDB reads."""

from importlib.util import find_spec
from pathlib import Path

from baserate.errors import SourceError
from baserate.sources.files.content.copies import copy_once, unpacked
from baserate.sources.files.messages import display_path, unreadable

_FILE, _FEATHER_1 = b"ARROW1", b"FEA1"
SIGNATURES = (_FILE, _FEATHER_1, b"\xff\xff\xff\xff")  # the last starts a stream
_ROW_GROUP = 120_000


def as_parquet(scratch: Path, path: Path, start: bytes) -> Path:
    """A Parquet copy of the file, which begins with `start`."""
    if not find_spec("pyarrow"):
        raise SourceError(
            f"{display_path(path)} is a Feather or Arrow file, and pyarrow is not installed. "
            "Run: pip install pyarrow"
        )
    return copy_once(scratch, path, "parquet", lambda target: _convert(path, start, scratch, target))


def _convert(path: Path, start: bytes, scratch: Path, target: Path) -> None:
    """Holds about one row group in memory, except for Feather version 1, which has no batches."""
    import pyarrow as pa
    from pyarrow import feather, parquet

    source = str(unpacked(scratch, path))
    try:
        with pa.OSFile(source) as file:
            if start.startswith(_FEATHER_1):
                batches = reader = feather.read_table(file).to_reader()
            elif start.startswith(_FILE):
                reader = pa.ipc.open_file(file)
                batches = map(reader.get_batch, range(reader.num_record_batches))
            else:
                batches = reader = pa.ipc.open_stream(file)
            with parquet.ParquetWriter(target, reader.schema) as writer:
                group, rows = [], 0
                for batch in batches:
                    # Arrow has no checksums, and bad offsets would crash the writer.
                    batch.validate(full=True)
                    group.append(batch)
                    if (rows := rows + len(batch)) >= _ROW_GROUP:
                        writer.write_table(pa.Table.from_batches(group))
                        group, rows = [], 0
                writer.write_table(pa.Table.from_batches(group, reader.schema))
    except pa.ArrowNotImplementedError as error:
        raise SourceError(
            f"{display_path(path)} has a column of a type that cannot be read ({error}). "
            "Save it without that column."
        ) from None
    except (pa.ArrowException, OSError, ValueError) as error:
        if isinstance(error, OSError) and error.errno:  # from the system, where pyarrow's own have no number
            raise
        raise unreadable(path, error) from None
