"""Where `report` and `review` put their page and their figures: `--output` and `--json`."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from baserate.commands.parameters import STANDARD_STREAM
from baserate.deliver.files import Outputs
from baserate.errors import UsageError

# The endings that promise another format than HTML.
_OF_DATA = re.compile(
    r"\.(jsonl?|ndjson|[ct]sv|xls[xm]?|ods|parquet|feather|arrow|xml|ya?ml|(duck)?db|sqlite)"
)
_OF_OTHERS = re.compile(
    r"\.(pdf|e?ps|epub|docx?|od[tp]|rtf|pptx?|tex|md|markdown|rst|txt|eml|ipynb"
    r"|png|jpe?g|gif|svg|webp|bmp|tiff?|zip|gz|bz2|xz|zst|tar)"
)


@dataclass(frozen=True)
class Destinations:
    """Each is a file, standard output, or None if it is not wanted."""

    page: Path | None
    json: Path | None
    outputs: Outputs

    @classmethod
    def checked(cls, page: Path | None, json: Path | None, default: Path, outputs: Outputs) -> "Destinations":
        """Refuses a wrong place before any work is done. With neither flag, the page goes to `default`."""
        to = cls(page or (None if json else default), json, outputs)
        for file in to._files:
            outputs.check(file)
        if len({file.resolve() for file in to._files}) < len(to._files):
            raise UsageError(f"--output and --json both name {page}. Give each its own file.")
        if page:
            _check_name(page)
        return to

    @property
    def prints(self) -> bool:
        """Whether one of them is standard output, which must then hold nothing else."""
        return STANDARD_STREAM in (self.page, self.json)

    def write(self, page: Callable[[], str], json: Callable[[], str]) -> list[Path]:
        """Makes and writes what is wanted. Returns the files."""
        for place, content in ((self.page, page), (self.json, json)):
            if place == STANDARD_STREAM:
                sys.stdout.write(content())
            elif place:
                self.outputs.write(place, content())
        return self._files

    @property
    def _files(self) -> list[Path]:
        return [place for place in (self.page, self.json) if place and place != STANDARD_STREAM]


def _check_name(page: Path) -> None:
    is_of_data = _OF_DATA.fullmatch(ending := page.suffix.lower())
    if is_of_data or _OF_OTHERS.fullmatch(ending):
        raise UsageError(
            f"--output: the page is HTML, and {page} promises another format. "
            f"Name it {page.with_suffix('.html')}. For a PDF, open that in a browser and print it."
            + (" For the figures, use --json." if is_of_data else "")
        )
