"""Real predictions, against the figures that their authors published."""

import json

import pandas as pd
import pytest

import baserate
from support import PUBLIC_DATA, cells_of, needs_public_data, of_kind, slice_of

pytestmark = needs_public_data


def published(name):
    return list(pd.read_csv(PUBLIC_DATA / name, keep_default_na=False).itertuples())


def tables(report, segment):
    frame = report.to_frame().query("segment == @segment and period == 'window'")
    return {(row.model, row.value): (row.tp, row.fp, row.fn, row.tn) for row in frame.itertuples()}


def test_the_anomaly_detectors(project):
    columns = {
        "time": "timestamp",
        "model": "detector",
        "actual": "label",
        "predicted": "predicted",
        "segments": ["sensor"],
    }
    project.configure({"window_days": 60}, path=str(PUBLIC_DATA / "nab/log-*.csv"), columns=columns)
    report = baserate.run(project.config_path, date="2015-09-17")
    want = {
        (row.detector, row.sensor): (row.tp, row.fp, row.fn, row.tn) for row in published("nab/published.csv")
    }
    assert len(want) == 28 and tables(report, "sensor") == want
    assert len({finding.model for finding in of_kind(report, "hidden_class") if finding.is_actionable}) == 4


def test_the_ecg_readers():
    report = baserate.evaluate(
        PUBLIC_DATA / "ecg/log.csv",
        actual="gold_standard",
        predicted="predicted",
        model="reader",
        segment="diagnosis",
    )
    want = {
        (row.reader, row.diagnosis): (row.tp, row.fp, row.fn, row.tn)
        for row in published("ecg/published.csv")
    }
    assert len(want) == 24 and tables(report, "diagnosis") == want
    assert [finding for finding in report.findings if finding.level == "alert"] == []


def test_yardsticks_reference_values():
    want = json.loads((PUBLIC_DATA / "yardstick/published.json").read_text())
    many = slice_of(baserate.evaluate(PUBLIC_DATA / "yardstick/hpc_cv.csv", actual="obs", predicted="pred"))[
        "metrics"
    ]
    assert many["kappa"]["value"] == pytest.approx(want["kap"]["multiclass"])
    assert many["precision_weighted"]["value"] == pytest.approx(want["precision"]["weighted"])
    two = baserate.evaluate(
        PUBLIC_DATA / "yardstick/two_class_example.csv",
        actual="truth",
        score="Class1",
        positive="Class1",
        beta=0.5,
    )
    assert sum(cells_of(two)) == 500
    assert slice_of(two)["metrics"]["f_beta"]["value"] == pytest.approx(want["f_meas_beta_.5"]["binary"])
    assert slice_of(two)["metrics"]["roc_auc"]["value"] == pytest.approx(want["roc-auc"]["binary"], abs=0.001)
