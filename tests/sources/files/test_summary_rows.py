import pandas as pd
import pytest

from sources.files.bench import NO_TIME

ROWS = [(i, i % 2, i // 2 % 2) for i in range(40)]
TABLE = pd.DataFrame(ROWS, columns=["id", "y", "p"]).to_csv(index=False)
WORDS = "text,y,p\n" + "".join(f"{'ab' * i},{y},{p}\n" for i, y, p in ROWS)
# As scikit-learn's classification_report prints it.
REPORT = """
              precision    recall  f1-score   support

           0       0.50      0.50      0.50        20
           1       0.50      0.50      0.50        20

    accuracy                           0.50        40
   macro avg       0.50      0.50      0.50        40
weighted avg       0.50      0.50      0.50        40
"""


@pytest.mark.parametrize(
    ("content", "place"),
    [
        (TABLE + "accuracy,0.9", "Line 42"),
        (TABLE + ",,\n,tp,35\n,fp,18\n,lift,0.845\n", "line 43 to line 45"),
        (TABLE + REPORT, "line 43 to line 50"),
        (TABLE + "\n,precision,recall\n0,0.5,0.5\n1,0.5,0.5\n", "line 43 to line 45"),
        (TABLE + "count,40,40\nmin,0,0\n25%,0,0\n", "line 42 to line 44"),
        (TABLE + "35,tp,\n", "Line 42"),
        (WORDS + "Total,20,20\nmean,0.5,0.5\n", "line 42 to line 43"),
        (WORDS + "Test accuracy: 50%,,\n", "Line 42"),
        (TABLE + "macro_f1,0.5,\ntop-5 accuracy,0.9,\n", "line 42 to line 43"),
    ],
    ids=range(9),
)
def test_a_summary_is_left_out_with_its_lines(bench, content, place):
    bench.write("a.csv", content)
    assert bench.count(columns=NO_TIME).by("actual", "problem") == {("0", None): 20, ("1", None): 20}
    [note] = bench.notes
    assert place in note


def test_a_summary_in_a_sheet(bench):
    rows = [*ROWS, (None, None, None), ("Accuracy", 0.5, None), ("F1", 0.5, None)]
    pd.DataFrame(rows, columns=["id", "y", "p"]).to_excel(bench.write("a.xlsx", b""), index=False)
    assert bench.count(columns=NO_TIME).by("actual") == {"0": 20, "1": 20}
    assert "line 43 to line 44" in bench.notes[0]


@pytest.mark.parametrize(
    "content",
    [
        WORDS + "average,1,0\n",
        TABLE + "40,1,mean\n",
        TABLE + "Total,20,20\n40,1,1\n",
        "y,p\n" + "date,tax\n" * 9 + "total,total\n",
        "y,p,s\n" + "date,tax,0.5\n" * 9 + "total,,0.5\n" + "date,tax,0.5\n" * 9 + "total,,0.7\n",
        # Ids and codes that hold a summary's name, and that only the last rows have.
        "id,y,p\n" + "".join(f"9{cell}{i},1,0\n" for cell in ("x", "tn") for i in range(20)),
        "id,y,p\n" + "".join(f"{kind} {i},1,0\n" for kind in ("file", "report") for i in range(20)),
        "id,y,p\n" + "".join(f"ACC-{i},{'1' * (i < 30)},0\n" for i in range(40)),
        TABLE + "TN,1,0\n" * 4,
        "state,y,p\n" + "a1,1,0\nb2,0,0\n" * 9 + "TN,1,0\n",
    ],
    ids=range(10),
)
def test_a_real_row_stays_and_costs_no_copy(bench, content):
    bench.write("a.csv", content)
    assert bench.count(columns=NO_TIME).by("file") == {"0": content.count("\n") - 1}
    assert (bench.notes, bench.copies()) == ([], [])


def test_a_class_that_occurs_only_far_above_stays(bench):
    rows = "date,tax,0.5\n" * 1100
    bench.write("a.csv", f"y,p,s\n{rows}tax,total,0.5\n{rows}total,,0.7\n")
    assert bench.count(columns=NO_TIME).by("actual")["total"] == 1


def test_the_notes_that_are_not_shown_are_counted_by_file(bench):
    for name in "abcdef":
        bench.write(f"{name}.csv", f"Export\n\n{TABLE}accuracy,0.9\n")
    assert bench.count(columns=NO_TIME).notes[-1] == "There are notes like these on 1 more file."
