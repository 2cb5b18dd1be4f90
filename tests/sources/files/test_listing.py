import gzip

from baserate.sources.files.listing.search import find_files


def names(bench, *patterns, ignore=()):
    files, bench.notes = find_files(
        [bench.folder / each for each in patterns], bench.folder, [bench.folder / each for each in ignore]
    )
    return [str(file.path.relative_to(bench.folder / "logs")) for file in files]


def test_folders_and_globs_leave_out_what_is_no_log(bench):
    kept = ["_2026.csv", "a.csv", "deep/er/b.csv", "outlook.csv"]
    for name in [
        *kept,
        ".a.csv",
        "_SUCCESS",
        "~$a.csv",
        "a.csv~",
        "_temporary/c.csv",
        ".git/d.csv",
        "out/r.csv",
    ]:
        bench.write(f"logs/{name}", "x")
    for pattern in ("logs", "logs/*", "logs/**", "logs/**/*.csv"):
        assert sorted(names(bench, pattern, ignore=["logs/out"])) == kept
    assert names(bench, "logs/.a.csv") == [".a.csv"]
    assert names(bench, "nowhere/*.csv", "logs/none.csv", "logs/a.csv/x") == []


def test_a_name_that_exists_is_no_glob(bench):
    for name in ("[1].csv", "1.csv", "[x]/a.csv", "x/b.csv"):
        bench.write(f"logs/{name}", "x")
    assert names(bench, "logs/[1].csv", "logs/[x]/*.csv") == ["[1].csv", "[x]/a.csv"]


def test_a_file_is_found_once_whatever_leads_to_it(bench):
    path = bench.write("a.csv", "x")
    path.with_name("latest.csv").symlink_to(path)
    path.with_name("dead.csv").symlink_to("gone")
    path.with_name("loop").symlink_to(path.parent)
    assert names(bench, "logs", "logs/../logs/*.csv") == ["a.csv"]


def test_a_compressed_twin_is_left_out(bench):
    for name, packed in {"a.csv": b"same", "b.csv": b"other"}.items():
        bench.write(name, "same")
        bench.write(f"{name}.gz", gzip.compress(packed))
    assert names(bench, "logs") == ["a.csv", "b.csv", "b.csv.gz"]
    assert "a.csv.gz" in bench.notes[0]
