"""Each schedule in jobs/ goes through its own validator."""

import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import yaml
from kubernetes_validate import validate

from support import ROOT, SOUND, rows

JOBS = ROOT / "jobs"


def tool(name):
    found = shutil.which(name)
    if not found:
        (pytest.fail if "CI" in os.environ else pytest.skip)(f"{name} is not installed")
    return found


def placed(name, project):
    if not (project.folder / ".venv").exists():
        (project.folder / ".venv").symlink_to(sys.prefix)
    return (JOBS / name).read_text().replace("/srv/baserate", str(project.folder))


def test_the_cron_line_runs_in_an_empty_environment(project):
    yesterday = datetime.now(UTC).date() - timedelta(1)
    project.log("logs/a.csv", [row | {"at": yesterday} for row in rows(1, SOUND, shop="Malmö")])
    project.configure(where="shop <> '${LEFT_OUT}'")
    (project.folder / "env").write_text("LEFT_OUT=Lund\n")
    command = placed("crontab", project).splitlines()[-1].split(maxsplit=5)[5]
    done = subprocess.run(["/bin/sh", "-c", command], env={}, cwd="/", capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert "Malmö" in (project.folder / "out/latest.html").read_text(encoding="utf-8")


def test_cron_accepts_the_crontab():
    assert subprocess.run([tool("crontab"), "-n", JOBS / "crontab"], capture_output=True).returncode == 0


def test_systemd_accepts_the_units(project):
    units = [project.folder / name for name in ("baserate.service", "baserate.timer")]
    for unit in units:
        unit.write_text(placed(unit.name, project))
    done = subprocess.run([tool("systemd-analyze"), "verify", *units], capture_output=True, text=True)
    assert done.returncode == 0 and "baserate." not in done.stderr, done.stderr


def test_the_manifests_fit_kubernetes_schema():
    manifests = list(yaml.safe_load_all((JOBS / "kubernetes.yaml").read_text()))
    assert all(validate(manifest, "1.32", strict=True) for manifest in manifests) and len(manifests) == 2


def test_the_workflow_fits_githubs_schema():
    command = [Path(sys.executable).with_name("check-jsonschema"), "--builtin-schema", "github-workflows"]
    done = subprocess.run([*command, JOBS / "github-actions.yml"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
