import unicodedata

import pytest

from baserate.errors import SourceError, UsageError

WEIGHED = {"time": None, "weight": "w"}
SCORED = {"time": None, "predicted": None, "score": "s"}


def log(*weights, sep=","):
    return f"y{sep}p{sep}w\n" + "".join(f'1{sep}1{sep}"{weight}"\n' for weight in weights)


@pytest.mark.parametrize(
    ("weights", "sep", "total"),
    [
        (["0.5", "1.234", "1e3"], ",", 1001.734),
        (["0,5", "1,234", "1.234", "1.234,5"], ";", 2470.234),
        (["0,5", "1,234"], ",", 1.734),
        (["0,118", "1.000"], ";", 1000.118),
        (["0.118", "1,000"], ";", 1000.118),
        (["1,234", "1,234.5", "1,000,000"], "\t", 1002468.5),
        (["1,234", "12"], ",", 1246),
        (["1\xa0234,5", "€ 2,5", "50%"], ";", 1237.5),
        (["1"] * 300 + ["1.234", "2,5"], ";", 1536.5),
        (["1"] * 300 + ["1.234", "2.5"], ";", 303.734),
    ],
)
def test_numbers_are_read_as_their_column_spells_them(bench, weights, sep, total):
    bench.write("a.csv", log(*weights, sep=sep))
    assert bench.count(columns=WEIGHED).by("problem", of="weight") == {None: pytest.approx(total)}


@pytest.mark.parametrize(("weight", "sep"), [("1,234", ","), ("1.234", ";"), ("1,234", ";")])
def test_an_ambiguous_number_is_refused_until_a_file_settles_it(bench, weight, sep):
    bench.write("a.csv", log(weight, sep=sep))
    with pytest.raises(SourceError, match=f'a.csv has "{weight}" in the column "w"'):
        bench.count(columns=WEIGHED)
    bench.write("b.csv", log("0,5", sep=sep))
    bench.count(path="logs/b.csv", columns=WEIGHED)
    found = bench.count(path="logs/a.csv", columns=WEIGHED).by("problem", of="weight")
    assert found == {None: 1234 if "." in weight else 1.234}


def test_a_count_is_whole(bench):
    bench.write("a.csv", log("1.234", "5", "2e1", "-1", "many", sep=";"))
    assert bench.count(columns={"time": None, "count": "w"}).by("problem") == {None: 1259, "count": 2}
    assert [(line, value) for line, _, value in bench.rejected()] == [(5, "-1"), (6, "many")]


@pytest.mark.parametrize("counts", [("1,000", "1,037"), ("1.000", "1.037")])
def test_a_count_has_no_decimals(bench, counts):
    bench.write("a.csv", log(*counts, sep="\t"))
    assert bench.count(columns={"time": None, "count": "w"}).by("problem") == {None: 2037}


def test_scores_that_are_no_numbers_decide_nothing(bench):
    bench.write("a.csv", "y,s\n1,0.5\n1,NaN\n1,inf\n1,-Infinity\n1,#N/A\n1,\n")
    assert bench.count(columns=SCORED).by("predicted") == {"1": 1, None: 5}
    assert [value for _, _, value in bench.rejected()] == ["NaN", "inf", "-Infinity", "#N/A", ""]


def test_a_prediction_without_its_score_is_counted_with_a_note(bench):
    bench.write("a.csv", "y,p,s\n1,1,０．５\n1,1,about 0.5\n")
    assert bench.count(columns={"time": None, "score": "s"}).by("predicted") == {"1": 2}
    assert bench.notes == ["1 prediction without a usable score: left out of the figures on scores."]


def test_a_32_bit_score_reaches_its_threshold_alone_and_among_others(bench):
    bench.parquet("a.parquet", "select 1 as y, unnest(['0.7', '0.69999', 'nan']::float[]) as s")
    assert bench.count(columns=SCORED, threshold=0.7).by("predicted") == {"1": 1, "0": 1, None: 1}
    bench.parquet("b.parquet", "select 1 as y, unnest([0.7, 0.69999999]::double[]) as s")
    assert bench.count(columns=SCORED, threshold=0.7).by("predicted") == {"1": 2, "0": 2, None: 1}


ROWS = """ts,y,p,Amount,zip,test,env,größe,big
13/03/2026,1,1,9,007,true,prod,1,9007199254740993
14/03/2026,1,1,99.5,7,False,dev,2,9007199254740992
15/03/2026,1,1,"1,000.5",7.0,0, prod,3,1
16/03/2026,1,1,NA,x,,,4,2
"""


@pytest.mark.parametrize(
    ("where", "days"),
    [
        ("amount > 10", [14, 15]),
        ("amount > '10'", [14, 15]),
        ("amount is null", [16]),
        ("amount * 2 between 0 and 20 -- cheap", [13]),
        ("zip = '7'", [14]),
        ("zip = 7", [13, 14, 15]),
        ("zip like '0%' or größe = 4", [13, 16]),
        ("größe > 1 and not test", [14, 15]),
        ("test = 0", [14, 15]),
        ("test = true;", [13]),
        ("env = 'prod'", [13, 15]),
        ("lower(\"ENV\") in ('dev')", [14]),
        ("amount > größe * 10", [14, 15]),
        ("ts >= '2026-03-15'", [15, 16]),
        ("ts < date '2026-03-14'", [13]),
        ("big = 9007199254740993", [13]),
    ],
)
def test_a_condition_means_what_it_says(bench, where, days):
    bench.write("a.csv", ROWS)
    assert sorted(bench.count(where=where).by("day")) == [f"2026-03-{day}" for day in days]


@pytest.mark.parametrize(
    ("where", "says"),
    [
        ("amont > 1", 'Did you mean "Amount"'),
        ("env = prod", 'no column "prod"'),
        ("amount >", "cannot be used"),
        ("true; drop table counted", "not one expression"),
        ("nothing(env)", "nothing"),
        ("env > 3", 'holds "prod"'),
        ("cast(env as integer) = 1", "cannot be used"),
    ],
)
def test_a_wrong_condition_is_named(bench, where, says):
    bench.write("a.csv", ROWS)
    with pytest.raises(UsageError, match=says) as caught:
        bench.count(where=where)
    assert caught.value.key == "where"


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(
    ("where", "rows"), [("région = 'Île'", 2), ("région <> 'Île'", 1), ("région like 'Î%' and y = 1", 2)]
)
def test_a_condition_matches_accents_however_they_are_stored(bench, form, where, rows):
    places = ["Île", unicodedata.normalize("NFD", "Île"), "Ile"]
    bench.write("a.csv", "ts,y,p,région\n" + "".join(f"2026-03-13,1,1,{place}\n" for place in places))
    assert bench.count(where=unicodedata.normalize(form, where)).by("day") == {"2026-03-13": rows}


def test_words_for_missing_do_not_make_a_column_text(bench):
    bench.write(
        "a.csv", "ts,y,p,amount\n" + "".join(f"2026-03-13,1,1,{n}\n" for n in (9, "#N/A", "<NA>", 100))
    )
    assert bench.count(where="amount > '10'").by("day") == {"2026-03-13": 1}


def test_a_damaged_file_is_not_blamed_on_the_condition(bench):
    bench.parquet(
        "a.parquet",
        "select date '2026-03-13' as ts, 1 as y, 1 as p, md5(range::text) as s from range(300000)",
    )
    content = bench.files()[0].path.read_bytes()
    bench.write(
        "a.parquet",
        content[: len(content) // 2]
        + bytes(len(content) // 3)
        + content[len(content) // 2 + len(content) // 3 :],
    )
    with pytest.raises(SourceError, match=r"a.parquet cannot be read"):
        bench.count(where="s <> 'x'")
