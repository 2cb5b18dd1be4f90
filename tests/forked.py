"""Runs the command in a fork of a process that has done the imports, which take most of its time."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from baserate.commands import main

CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(
    [
        *("baserate.commands.app", "baserate.pipeline.nightly", "baserate.pipeline.analysis.analyse"),
        *("baserate.pipeline.delivery", "baserate.pipeline.api", "baserate.sources.files.location"),
        *("baserate.present.text", "filelock", "scipy.special"),
    ]
)


def run(arguments, cwd):
    """As `subprocess.run` with no input, capturing the output as text."""
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, name) for name in ("stdout", "stderr")]
        process = CONTEXT.Process(target=_command, args=(arguments, cwd, dict(os.environ), outputs))
        process.start()
        process.join()
        return subprocess.CompletedProcess(
            arguments, process.exitcode, *(each.read_text() for each in outputs)
        )


def _command(arguments, cwd, environment, outputs):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for number, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), number)
    sys.argv = arguments
    main()
