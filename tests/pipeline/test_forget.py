"""`baserate forget`, checked against a count from scratch of the log without the forgotten rows."""

import gzip
import json
import random
import shutil
import sqlite3
from contextlib import closing

import duckdb
import pandas as pd
import pytest

from baserate.errors import BaserateError, UsageError
from baserate.pipeline.forget.job import forget
from baserate.pipeline.forget.lines import lines
from baserate.store.forget.mentions import Mentions, Name
from baserate.store.forget.target import Target
from support import BLIND, COLUMNS, ROOT, SOUND, Project, day, of_kind, rows

pytestmark = pytest.mark.slow

ACME = Target(segment="shop", value="acme")
BASIC = COLUMNS | {"segments": ["shop", "channel"]}
PER_MODEL = {"time": "at", "actual": "truth", "score": {"veteran": "score", "rookie": "other"}}
LATE = {"id": "id", "actual": "truth", "time": "came", "path": "labels.csv"}
JOINED = {key: column for key, column in BASIC.items() if key != "actual"} | {"id": "id"}


def varied(unlabelled=0.0):
    rng = random.Random(1)
    return [
        {
            "id": f"r{i}",
            "at": f"{day(1 + i % 3)} 09:00:00",
            "model": rng.choice(["veteran", "rookie"]),
            "shop": rng.choice(["acme", "acme", "zenith", "nadir", ""]),
            "channel": rng.choice(["web", "phone", ""]),
            "release": rng.choice(["r1.0", "r2.0"]),
            "truth": "" if rng.random() < unlabelled else int(rng.random() < 0.3),
            "said": int(rng.random() < 0.3),
            "score": round(rng.random(), 2),
            "other": round(rng.random(), 2),
            "w": rng.choice([0.1, 1, 7.3]),
            "amount": rng.randrange(100),
        }
        for i in range(1500)
    ]


def counted(project, records, **source):
    project.log("logs/all.csv", records)
    if "labels" in source:
        labels = [each | {"came": f"{day(3)} 12:00:00"} for each in records if each["truth"] != ""]
        project.log("labels.csv", labels)
    project.configure(**source)
    project.run(3)
    return project


def table(project, name, where="true"):
    with duckdb.connect(str(project.store), read_only=True) as db:
        found = db.execute(f"from {name} where {where}").fetchall()
    return sorted(str([f"{each:.9g}" if isinstance(each, float) else each for each in row]) for row in found)


def assert_same(project, scratch, *names, where="true"):
    for name in names:
        assert table(project, name, where) == table(scratch, name, where), name


def assert_no_trace(project, text):
    assert text.encode() not in project.store.read_bytes()
    for (name,) in project.sql("select table_name from duckdb_tables()"):
        assert text not in str(project.sql(f"select columns(*)::varchar from kept.{name}")), name
    assert text not in str(project.sql("select sql from duckdb_views() where not internal"))


def said(project, target, confirmed=True):
    return "\n".join(lines(forget(project.config_path, target, confirmed)))


@pytest.fixture
def scratch(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("scratch"))


@pytest.fixture
def shops(project):
    project.log("logs/1.csv", rows(1, SOUND, shop="zenith") + rows(1, BLIND, shop="acme"))
    project.log("logs/2.csv", rows(2, SOUND, shop="zenith"))
    project.configure()
    assert any(finding.value == "acme" for finding in project.run(2).findings)
    return project


EXACT = ("kept.days", "kept.cells", "kept.slices", "kept.spellings", "kept.sampling", "daily_metrics")
EVERY = (*EXACT, "kept.scores", "kept.ages", "kept.daily_scores", "class_metrics")
SCORED = BASIC | {"score": "score", "weight": "w", "version": "release"}
CASES = {
    "a day": (Target(day=day(2)), "at", f"{day(2)} 09:00:00", {"columns": SCORED, "sampled_by": "score"}),
    "a model": (Target(model="rookie"), "model", "rookie", {"columns": SCORED, "sampled_by": "predicted"}),
    "a value": (ACME, "shop", "acme", {"columns": BASIC | {"weight": "w"}}),
    "no value": (Target(segment="Shop", value="(missing)"), "shop", "", {"columns": BASIC}),
    "a sample": (ACME, "shop", "acme", {"columns": BASIC, "sampled_by": ["predicted", "channel"]}),
    "a stratum": (ACME, "shop", "acme", {"columns": SCORED, "sampled_by": ["shop"]}),
    "the only segment, kept separately": (
        ACME, "shop", "acme",
        {"columns": COLUMNS | {"segments": [], "separate_segments": "shop"},
         "costs": {"fp": 1, "fn": "amount"}},
    ),
    "a version with late labels": (
        Target(segment="version", value="r1.0"), "release", "r1.0",
        {"columns": JOINED | {"version": "release"}, "labels": LATE | {"missing": 0}, "label_delay_days": 1},
    ),
}  # fmt: skip


@pytest.mark.parametrize(("target", "column", "value", "source"), CASES.values(), ids=CASES)
def test_the_store_equals_a_count_without_the_rows(project, scratch, target, column, value, source):
    records = varied(unlabelled=0.4)
    kept = [each for each in records if each[column] != value]
    counted(project, records, **source), counted(scratch, kept, **source)
    assert f"{len(records) - len(kept):,} rows" in said(project, target)
    assert_same(project, scratch, *EVERY)
    if value in ("acme", "rookie", "r1.0"):
        assert_no_trace(project, value)
    # The log is cleaned too. The recount agrees, and neither holds nor restates a day.
    counted(project, kept, **source)
    assert_same(project, scratch, *EVERY, "kept.held", "kept.restatements")


def test_what_is_not_kept_by_the_segment_goes_whole_and_is_named(project, scratch):
    columns = BASIC | {"score": "score", "separate_segments": "release"}
    source = {
        "columns": columns,
        "costs": {"fp": "amount", "fn": "amount"},
        "segment_goals": {"channel": {"cost": 5}},
    }
    records = [each for each in varied() if each["shop"] != "acme" or str(day(3)) not in each["at"]]
    counted(project, records, **source)
    counted(scratch, [each for each in records if each["shop"] != "acme"], **source)
    printed = said(project, ACME)
    for words in ("threshold advice), on 2 days", "slices by release, on 2 days", "had such rows, on 2 days"):
        assert words in printed
    assert_same(project, scratch, *EVERY[1:3], "kept.scores", "daily_metrics", where=f"day = '{day(3)}'")
    assert_same(project, scratch, "kept.slices", where="segment is null or segment = 'shop'")
    assert_same(
        project,
        scratch,
        "(select * exclude (fp_cost, fn_cost, uncosted) from kept.slices)",
        where="segment = 'channel'",
    )
    assert project.sql("select distinct day from pay_thresholds") == [(day(3),)]
    known = "select distinct segment, cost is not null, roc_auc from daily_metrics where day = '2025-06-01'"
    assert set(project.sql(known)) == {(None, True, None), ("shop", True, None), ("channel", False, None)}
    by_segment = {
        each["segment"]: each
        for each in project.run(3).to_dict()["sources"][0]["slices"]
        if each["period"] == "window"
    }
    assert by_segment["channel"]["metrics"]["cost"]["value"] is None
    project.configure(**source, where="shop is null or shop <> 'acme'")
    project.run(3)
    assert_same(project, scratch, *EVERY[1:])


def test_a_separate_segment_costs_the_crossing_but_not_the_totals(project, scratch):
    source = {"columns": BASIC | {"segments": "channel", "separate_segments": "shop"}}
    counted(project, varied(), **source)
    counted(scratch, [each for each in varied() if each["shop"] != "acme"], **source)
    assert "the crossing of segments, on 3 days" in said(project, ACME)
    assert_same(project, scratch, "kept.slices", "daily_metrics", where="segment is distinct from 'channel'")
    assert project.sql("select count(*) from pay_segment_counts where segment = 'channel'") == [(0,)]
    assert project.days() == scratch.days()
    assert project.run(3).to_html()


def test_the_first_of_one_column_per_model_leaves_no_pairs_strata_or_threshold(project):
    source = {"columns": PER_MODEL, "threshold": {"veteran": 0.5, "rookie": 0.7}, "sampled_by": "predicted"}
    counted(project, varied(unlabelled=0.5), **source)
    before, pairs = table(project, "daily_metrics", "model = 'rookie'"), table(project, "kept.pairs")
    assert "remove the model from `columns`" in said(project, Target(model="veteran"))
    assert_no_trace(project, "veteran")
    assert table(project, "daily_metrics") == before
    project.run(3)
    assert not of_kind(project.run(3, since=1), "recount_held")
    assert table(project, "kept.pairs") == pairs


@pytest.mark.parametrize(
    "weights",
    [
        {"columns": JOINED | {"weight": "w"}, "labels": LATE},
        {"columns": JOINED, "labels": LATE | {"weight": "w"}},
    ],
)
def test_a_sample_that_left_the_config_is_weighed_again(project, scratch, weights):
    records = varied(unlabelled=0.6)
    counted(project, records, sampled_by="predicted", **weights)
    counted(scratch, [each for each in records if each["shop"] != "acme"], sampled_by="predicted", **weights)
    project.config_path.write_text(project.config_path.read_text().replace('"pay"', '"other"'))
    assert "not in the config" in said(project, ACME)
    assert_same(project, scratch, "kept.sampling", "pay_counts")
    assert table(project, "daily_metrics") == []


def test_a_preview_changes_nothing_and_the_file_keeps_its_form(shops):
    form = """select tags, block_size,
        (select list((view_name, comment) order by view_name) from duckdb_views() where not internal)
        from duckdb_databases() join pragma_database_size() using (database_name)"""
    shops.store.chmod(0o440)
    before, content, files = shops.sql(form), shops.store.read_bytes(), set(shops.folder.iterdir())
    assert "Add --yes" in shops.cli("forget", "--segment", "shop=acme").stdout
    assert shops.store.read_bytes() == content
    assert "Erased" in shops.cli("forget", "--segment", "shop= acme", "--yes").stdout
    assert_no_trace(shops, "acme")
    assert (shops.sql(form), shops.store.stat().st_mode & 0o777) == (before, 0o440)
    assert set(shops.folder.iterdir()) == files
    assert shops.sql("select accuracy_score(tp, fp, fn, tn) from pay_counts") == [(0.972,)]


def test_headlines_deliveries_and_findings_that_only_name_it_go(shops):
    shops.store.chmod(0o644)
    with duckdb.connect(str(shops.store)) as db:
        db.execute("""
            insert into kept.findings (date, place, id, source, level, status, headline) values
                ('2025-06-02', 91, 'k1', 'pay', 'note', 'new', 'Worst: Acme.'),
                ('2025-06-02', 92, 'k2', 'pay', 'note', 'new', 'Worst: zenith.');
            insert into kept.deliveries select date, who, 1, true, list(id || ' alert')
            from kept.findings, unnest(['ops@example.com', 'ops@acme.example']) t(who) group by all;
            create table kept.later as select 'pay' source, 'acme.csv' part union select 'pay', 'zenith.csv'
        """)  # fmt: skip
    said(shops, ACME)
    assert_no_trace(shops, "acme")
    ids = {key for (key,) in shops.sql("select id from findings")}
    [(told,)] = shops.sql("select open from kept.deliveries")
    assert {each.split()[0] for each in told} == ids and ids & {"k1", "k2"} == {"k2"}
    assert shops.sql("select part from kept.later") == [("zenith.csv",)]


def test_findings_can_be_forgotten_after_a_recount_has_dropped_their_rows(shops):
    shops.configure(where="shop <> 'acme'")
    shops.run(3)
    assert "Warning" not in said(shops, ACME)
    assert_no_trace(shops, "acme")


def test_a_class_and_the_rejected_rows_of_a_day_go_with_it(project):
    odd = rows(2, (30, 0, 0, 0), labels=("unicorn", 0)) + rows(2, (1, 0, 0, 0), labels=("gryphon", 0))
    project.log("logs/a.csv", rows(1, SOUND) + rows(2, SOUND) + odd + rows(3, SOUND))
    project.configure(classes=[0, 1, "unicorn"], positive=1)
    project.run(2), project.run(3)
    project.configure(classes=[0, 1], positive=1)
    assert "`start: 2025-06-03`" in said(project, Target(day=day(2)))
    assert_no_trace(project, "unicorn"), assert_no_trace(project, "gryphon")
    assert project.sql("select date from kept.reports") == [(day(3),)]
    project.configure(classes=[0, 1], positive=1, start=day(3))
    assert not of_kind(project.run(3, since=1), "recount_held")
    assert project.days() == {1: 500, 3: 500}


@pytest.mark.parametrize(
    "target", [ACME, Target(day=day(1)), Target(model="m"), Target(source="pay")], ids=str
)
def test_rows_that_are_still_logged_come_back_on_a_recount_as_warned(shops, target):
    before = table(shops, "kept.slices")
    assert "Warning" in said(shops, target)
    assert not of_kind(shops.run(2), "recount_held")
    assert (table(shops, "kept.slices") == before) == target.is_whole_source
    assert not of_kind(shops.run(2, since=1), "recount_held")
    assert table(shops, "kept.slices") == before


@pytest.mark.parametrize("in_database", [False, True])
@pytest.mark.parametrize("value", ["o'neil", "(missing)", "7"])
def test_the_suggested_where_keeps_the_rows_out(project, in_database, value):
    other = "8" if value == "7" else "zenith"
    log = pd.DataFrame(rows(1, SOUND, shop=other) + rows(1, BLIND, shop=value.replace("(missing)", "")))
    log = log.rename(columns={"shop": "group"})
    with closing(sqlite3.connect(project.folder / "log.db")) as db:
        log.to_sql("log", db)
    project.log("log.csv", log.to_dict("records"))
    source = {"url": "sqlite:///log.db", "table": "log"} if in_database else {"path": "log.csv"}
    source["columns"] = COLUMNS | {"segments": "group"}
    project.configure(top={"sources": {"pay": source}})
    project.run(1)
    where = said(project, Target(segment="group", value=value)).split("`where: ")[1].split("`")[0]
    project.configure(top={"sources": {"pay": source | {"where": json.loads(where)}}})
    assert not of_kind(project.run(1, since=1), "recount_held")
    assert project.days() == {1: 500}


@pytest.mark.parametrize("name", ["logs/shop=acme/part.csv", "logs/tenant-7/part.csv"])
def test_deleting_the_rows_own_file_holds_no_day(project, name):
    own = project.log(name, rows(1, (0, 0, 20, 900), shop="acme"))
    project.log("logs/shop=zenith/part.csv", rows(1, SOUND, shop="zenith"))
    project.configure(path="logs/*/*.csv")
    project.run(1)
    when = "the next run" if "acme" in name else "a recount"
    assert f"({name}), so {when} will" in said(project, ACME)
    assert_no_trace(project, "acme")
    own.unlink()
    project.log("logs/shop=zenith/late.csv", rows(1, (1, 0, 0, 9), shop="zenith"))
    assert not of_kind(project.run(1), "recount_held")
    assert project.days() == {1: 510}


def test_a_hold_ends_if_the_day_lacked_only_the_forgotten_rows(shops):
    shops.log("logs/1.csv", rows(1, SOUND, shop="zenith"))
    assert of_kind(shops.run(2), "recount_held")
    assert "Warning" not in said(shops, ACME)
    assert not [each for each in of_kind(shops.run(3), "recount_held") if each.status != "resolved"]


def test_a_folder_that_holds_the_whole_log_is_not_read_again(project):
    project.log("fraud/1.csv", rows(1, SOUND, model="fraud") + rows(1, BLIND, model="fraud-lite"))
    project.configure(path="fraud/*.csv")
    project.run(1)
    about_the_other = project.sql(
        "select id from findings where model = 'fraud-lite' and kind = 'hidden_class'"
    )
    assert "The same text stays in pay" in said(project, Target(model="fraud"))
    assert about_the_other and set(about_the_other) <= set(project.sql("select id from findings"))
    project.run(1)
    assert project.sql("select distinct model from pay_counts") == [("fraud-lite",)]


def test_source_narrows_and_one_that_left_the_config_can_go(shops):
    one = {"path": "logs/*", "columns": COLUMNS}
    shops.configure(top={"sources": {"pay": one, "legacy": one}})
    shops.run(2)
    legacy = table(shops, "kept.slices", "source = 'legacy'"), table(shops, "findings", "source = 'legacy'")
    assert "stays in legacy" in said(shops, Target(segment="shop", value="acme", source="pay"))
    assert legacy == (
        table(shops, "kept.slices", "source = 'legacy'"),
        table(shops, "findings", "source = 'legacy'"),
    )
    shops.configure()
    assert "Warning" not in said(shops, Target(source="legacy"))
    assert_no_trace(shops, "legacy"), assert_no_trace(shops, "acme")
    shops.run(3)
    assert shops.days() == {1: 500, 2: 500}


def test_reports_are_named_in_whichever_encoding_they_hold_it(project):
    value = 'Müller & "Söhne" <東京>'
    project.log("logs/1.csv", rows(1, SOUND))
    project.configure(top={"email": {"host": "localhost", "from": "a@example.com", "to": "b@example.com"}})
    project.run(1, send=False)
    project.log("logs/2.csv", rows(2, SOUND) + rows(2, BLIND, shop=value))
    project.run(2, send=False)
    project.output(2, "escaped.json").write_text(json.dumps({"value": value}))
    found = forget(project.config_path, Target(segment="shop", value=value)).reports
    assert {path for path in found if path.parent.name != "out"} == set(project.output(2, "").iterdir())
    assert {"latest.html", "email.eml"} <= {path.name for path in found}


def test_an_old_store_is_migrated_only_when_it_is_erased(project):
    with gzip.open(ROOT / "tests/store/formats/1.duckdb.gz") as old, project.store.open("wb") as file:
        shutil.copyfileobj(old, file)
    project.configure()
    [(first, days)] = project.sql("select min(day), count(distinct day) from kept.days")
    said(project, Target(day=first), confirmed=False)
    assert project.sql("from kept.format") == [(1,)]
    said(project, Target(day=first))
    assert project.sql("from kept.format") > [(1,)]
    assert project.sql("select count(distinct day) from daily_metrics") == [(days - 1,)]


def test_a_name_that_matches_nothing_gets_a_suggestion(shops):
    for target, words in {
        Target(segment="shop", value="acne"): 'Did you mean "acme"?',
        Target(segment="shops", value="acme"): 'Did you mean "shop"?',
        Target(model="other"): 'The models are "m".',
        Target(source="pays"): 'Did you mean "pay"?',
        Target(day=day(9)): "It has 2025-06-01 to 2025-06-02.",
    }.items():
        with pytest.raises(UsageError) as raised:
            forget(shops.config_path, target, confirmed=True)
        assert words in str(raised.value)


def test_no_store_is_made(project):
    project.configure()
    with pytest.raises(BaserateError, match="no store yet"):
        forget(project.config_path, ACME, confirmed=True)
    assert not project.store.exists()


@pytest.mark.parametrize(
    "flags", ["", "--day=2025-06-01 --model=m", "--model=a --model=b", "--segment=shop", "--segment=shop="]
)
def test_unclear_flags_are_refused(project, flags):
    assert "--segment" in project.cli("forget", *flags.split(), "--yes", code=2).stderr


@pytest.mark.parametrize(
    ("name", "text", "is_named"),
    [
        (Name("acme", "value", "shop"), "logs/ACME_2025.csv", True),
        (Name("acme", "value", "shop"), "in shop acme west, and acmeville", False),
        (Name("New York", "value", "city"), "city=New%20York/1.csv", True),
        (Name("a", "value", "shop"), "a drop in shop b", False),
        (Name("a", "value", "shop"), '"segment":"shop","value":"a"', True),
        (Name("east", "value", "origin"), "in destination east", False),
        (Name("east", "value", "origin"), "in origin east", True),
        (Name("7", "model"), "7,000 rows, 0.7 or 7%", False),
        (Name("x" * 99, "model"), f"{'x' * 39}…{'x' * 39} fell", True),
    ],
)
def test_a_text_names_only_what_is_forgotten(name, text, is_named):
    staying = [Name("acme west", "value", "shop"), Name("east", "value", "destination")]
    assert Mentions([name], staying).are_in(text) == is_named
