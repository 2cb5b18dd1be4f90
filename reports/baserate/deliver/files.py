"""Writes output files. Each appears whole or not at all, and none ever replaces an input."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from baserate import formatting as fmt
from baserate import urls
from baserate.errors import BaserateError, UsageError
from baserate.own_files import is_own_output
from baserate.signals import removed_on_signal
from baserate.sources.files.content.zip_files import on_disk
from baserate.sources.files.listing import folders

Content = str | bytes | Iterator[bytes]

IF_NOT_WRITTEN = "Check that the place is writable and has room."


class NotWritten(BaserateError):
    """Files that the system would not write, all for one cause."""

    def __init__(self, paths: Sequence[Path], cause: str) -> None:
        self.paths, self.cause = paths, cause
        super().__init__(
            f"{fmt.listing(map(str, paths))}: {'it' if len(paths) == 1 else 'they'} could not be written: "
            f"{cause}. {IF_NOT_WRITTEN}"
        )


class Outputs:
    """Writes the files of one command. `inputs` are the files, globs and folders that it reads."""

    def __init__(self, inputs: Sequence[Path] = ()) -> None:
        self._inputs = inputs

    def is_input(self, path: Path) -> bool:
        """Whether the command reads this file, under this name or any other."""
        if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises in a folder that cannot be read
            return False
        files = [each for each in self._inputs if os.path.isfile(each)]  # noqa: PTH113
        # A glob or a folder never takes in an output, so there is no need to list them for one.
        if not is_own_output(path):
            with suppress(OSError, BaserateError):  # the count explains an input that cannot be listed
                reached = (file for each in self._inputs for file in folders.expand(folders.absolute(each)))
                files += filter(os.path.isfile, map(on_disk, reached))
        return any(map(path.samefile, files))

    def check(self, path: Path) -> None:
        """Refuses an input as the place for an output, and a URL."""
        if urls.scheme(path):
            raise UsageError(
                f"{urls.as_text(path)} is not on this machine. Write a file here, and upload it."
            )
        if self.is_input(path):
            raise UsageError(f"{path} is an input, and was left as it is. Write the output somewhere else.")

    def write(self, path: Path, content: Content) -> None:
        """Writes a file, and any folder that it needs."""
        self.check(path)
        partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
        try:
            if path.exists() and not path.is_file():
                _fill(path, content)  # a device or a pipe, which a rename would replace
                return
            path.parent.mkdir(parents=True, exist_ok=True)
            with removed_on_signal(partial):
                try:
                    _fill(partial, content)
                    partial.replace(path)
                finally:
                    partial.unlink(missing_ok=True)
        except OSError as error:
            raise NotWritten([path], str(error.strerror)) from None

    def rejected_path(self, folder: Path, taken: Collection[Path] = ()) -> Path:
        """Where the rejected rows go: `rejected.csv`, or `rejected-2.csv` and so on.

        The user did not choose this name, so it may replace only an earlier output that is not being read.
        """
        paths = (folder / ("rejected.csv" if n == 1 else f"rejected-{n}.csv") for n in count(1))
        return next(
            path
            for path in paths
            if path not in taken
            and (not os.path.lexists(path) or (is_own_output(path) and not self.is_input(path)))
        )


def _fill(path: Path, content: Content) -> None:
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    with path.open("wb") as file:
        file.writelines([data] if isinstance(data, bytes) else data)
