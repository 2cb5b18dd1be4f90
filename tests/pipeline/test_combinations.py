"""Any combination of settings gives a result or a clear error, never a traceback.

BASERATE_SEEDS=300 tries the first 300 seeds, and BASERATE_SEEDS=41:42 only the seed 41.
"""

import os
import re
from collections import Counter
from datetime import timedelta

import duckdb
import pytest

from baserate.errors import BaserateError
from baserate.pipeline.backtest import backtest
from baserate.pipeline.nightly import run_night
from baserate.pipeline.one_off.report import report_on
from baserate.pipeline.sample import sample
from baserate.present.json_text import summary_json
from baserate.present.lines import backtest_lines, log_lines
from pipeline.combinations import LARGE_BYTES, Combination
from support import day

pytestmark = pytest.mark.slow

SEEDS = range(*map(int, os.environ.get("BASERATE_SEEDS", "10").split(":")))
FAULT = "an unexpected fault"  # the words of an exception that was caught only to spare the other sources
# The share of seeds for which each command must give a result. `sample` needs ids and unlabelled rows.
LEAST = {"run": 0.5, "backtest": 0.5, "report": 0.5, "sample": 0.1}


def gives_result(command):
    """Whether it has a result. It may have a clear error instead."""
    try:
        return command()
    except BaserateError as error:
        assert FAULT not in str(error) and "Traceback" not in str(error)
        return False


def check_queries(report, folder):
    """Each finding's query runs, and one that lists rows gives as many as the store counted."""
    with duckdb.connect(str(folder / "baserate.duckdb"), read_only=True) as store:
        for query in filter(None, (each.query for each in report.findings)):
            found = store.execute(query).fetchdf()
            if counted := re.search(r"-- The report counted ([\d,]+)", query):
                assert f"{found['n'].sum():,}" == counted[1], query


def commands_with_results(seed, folder):
    made, config = Combination(seed), folder / "config.yaml"
    last = day(made.days)

    def run(night):
        result = run_night(config, night, send=False)
        assert FAULT not in str([*result.errors, *log_lines(result.report)])
        check_queries(result.report, folder)
        return not result.errors

    def replay():
        nights, emails = backtest(config)
        return bool(list(backtest_lines(nights, emails)) and nights)

    def report():
        found = report_on(made.log if made.format == "sqlite" else [path], made.report_options())
        return bool(found.to_html() and summary_json(found) and list(log_lines(found)))

    if made.chance(0.5):  # an earlier night, so that the last one recounts days and follows findings
        earlier = day(max(made.days - 2, 1))
        made.write(folder, earlier)
        gives_result(lambda: run(earlier))
    path = made.write(folder, last)
    assert (path.stat().st_size > LARGE_BYTES) == made.is_large
    commands = {
        "run": lambda: run(last + timedelta(made.pick(0, 0, 1, 4))),  # later, days mature and rows are missed
        "backtest": replay,
        "sample": lambda: bool(sample(config, made.pick(1, 50, 5000), last).rows),
        "report": report,
    }
    return [name for name, command in commands.items() if gives_result(command)]


def test_every_combination_gives_a_result_or_a_clear_error(tmp_path, subtests):
    results = Counter()
    for seed in SEEDS:
        with subtests.test(seed=seed):
            (folder := tmp_path / str(seed)).mkdir()
            results.update(commands_with_results(seed, folder))
    print(f"Results from {len(SEEDS)} seeds: {dict(results)}")
    for name, share in LEAST.items():
        assert results[name] >= int(share * len(SEEDS)), results
