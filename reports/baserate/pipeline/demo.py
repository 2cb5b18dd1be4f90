"""Writes the demo's logs and config."""

from datetime import date, timedelta
from pathlib import Path

import duckdb

from baserate import resources
from baserate.dates import today_in
from baserate.deliver.files import Outputs
from baserate.errors import BaserateError, UsageError
from baserate.present import templating

_MARKER = "# Written by `baserate demo`, which may write over it."
_DAYS, _PER_DAY, _DELAY_DAYS = 56, 10_000, 7
_FILES = {
    "payments": "logs/payments.parquet",
    "chargebacks": "chargebacks/reported.csv",
    "posts": "moderation/posts.parquet",
    "reviews": "moderation/reviews/first.csv",
}


def write_demo(folder: Path, last_day: date | None = None) -> Path:
    """Writes the demo, and returns its config's path. It replaces an earlier demo, and nothing else."""
    config, files = folder / "config.yaml", {name: folder / path for name, path in _FILES.items()}
    is_ours = config.is_file() and config.read_bytes().startswith(_MARKER.encode())
    if not is_ours and any(path.exists() for path in (config, *files.values(), folder / "baserate.duckdb")):
        raise UsageError(f"{folder} already holds a project. Name another folder: baserate demo DIR")
    Outputs().write(config, templating.render("demo.yaml.j2", marker=_MARKER, delay=_DELAY_DAYS) + "\n")
    last_day = last_day or today_in("UTC") - timedelta(1)
    values = {"days": _DAYS, "per_day": _PER_DAY, "last": last_day, "delay": _DELAY_DAYS}
    try:
        (folder / "baserate.duckdb").unlink(missing_ok=True)
        for path in files.values():
            path.parent.mkdir(parents=True, exist_ok=True)
        with duckdb.connect() as db:
            db.execute("set enable_progress_bar = false")
            db.execute(resources.sql("demo", **values, **files))
    except (OSError, duckdb.IOException) as error:
        raise BaserateError(
            f"{folder}: the logs could not be written: {error}. Name another folder."
        ) from None
    return config
