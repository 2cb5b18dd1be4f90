"""Which objects a URL reaches, and what a request that fails looks like."""

import gzip
import random
import sys
from pathlib import Path

import pytest

import baserate
from baserate import BaserateError
from baserate.sources.files.listing.cache import fetch_copies
from baserate.sources.files.listing.search import find_files
from baserate.sources.files.messages import short_name
from buckets.gateway import SECRET, on_each_server, on_seaweedfs
from support import BLIND, SOUND, cells_of, of_kind, rows


def names(pattern, folder):
    return [short_name(file.path, folder) for file in find_files([Path(pattern)], folder / "cache")[0]]


def test_a_glob_reaches_what_it_would_on_this_machine(bucket, tmp_path):
    keys = ["p/a.csv", "p/b.json", "p/d=1/a.csv", "p/d=2/e/b.csv", "p2/a.csv", "p/_SUCCESS", "p/.a/b.csv"]
    keys += ["p/_temporary/a.csv", "top.csv"]
    for key in keys:
        bucket.put(key, b"a\n1\n")
        (tmp_path / key).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / key).write_text("a\n1\n")
    steps, chance = ["p", "p*", "*", "**", "*.csv", "a.csv", "d=?", "d=[2-9]", "e"], random.Random(0)
    patterns = {"/".join(chance.choices(steps, k=chance.randint(1, 3))) for _ in range(80)} | {"p/a.csv"}
    found = {pattern: names(tmp_path / pattern, tmp_path) for pattern in sorted(patterns)}
    assert len({tuple(each) for each in found.values()}) > 8
    for pattern, expected in found.items():
        assert names(f"{bucket.url}/{pattern}", tmp_path) == [f"{bucket.url}/{key}" for key in expected], (
            pattern
        )


@on_each_server
def test_odd_keys_are_fetched(bucket, tmp_path, request):
    import boto3

    keys = ["p/a b+c.csv", "p/100%.csv", "p/t=09%3A00/a.csv", "p/Malmö #1?.csv", "p/[x]'s.csv"]
    client = boto3.client("s3", endpoint_url=bucket.endpoint)
    for key in [*keys, "p/folder/"]:
        client.put_object(Bucket=bucket.name, Key=key, Body=b"" if key.endswith("/") else key.encode())
    if "moto" in request.node.name:  # SeaweedFS has a disk's limit
        keys.append(f"p/{'é' * 300}.csv")
        bucket.put(keys[-1], keys[-1].encode())
    files, _ = find_files([Path(f"{bucket.url}/p")], tmp_path)
    fetch_copies(files)
    assert sorted(file.path.read_text() for file in files) == sorted(keys)


@on_seaweedfs
def test_every_page_is_listed_and_a_page_that_fails_is_an_error(bucket, project):
    for number in range(1010):
        bucket.put(f"p/{number:04}.csv", b"at,model,shop,truth,said\n2025-06-01,m,a,%d,1\n" % (number % 2))
    project.configure(path=f"{bucket.url}/p")
    assert cells_of(project.run(1)) == (505, 505, 0, 0)
    assert list(bucket.downloads().values()) == [1] * 1010
    bucket.interfere = lambda path: 500 if "continuation-token" in path else None
    assert "could not be listed: 500 Internal Server Error" in project.error(1)
    bucket.interfere = lambda path: None
    assert not of_kind(project.run(1), "recount_held") and project.days() == {1: 1010}
    assert not bucket.downloads()


@pytest.mark.parametrize(
    ("request_", "fault", "words"),
    [
        ("list-type", 403, "/p could not be listed: 403 Forbidden, AccessDenied, No, ***. Check AWS_ACCESS"),
        ("2.csv", 403, "/p/2.csv could not be downloaded: 403 Forbidden"),
        ("2.csv", 404, "/p/2.csv was changed or deleted after it was listed"),
        ("2.csv", "cut", "/p/2.csv could not be downloaded"),
    ],
)
def test_a_failed_request_loses_nothing(bucket, project, request_, fault, words):
    bucket.put("p/1.csv", rows(1, SOUND))
    project.configure(path=f"{bucket.url}/p")
    project.run(1)
    bucket.put("p/2.csv", rows(2, SOUND))
    bucket.interfere = lambda path: fault if request_ in path else None
    error = project.error(2)
    assert words in error and SECRET not in error and project.days() == {1: 500}
    bucket.interfere = lambda path: None
    project.run(2)
    assert project.days() == {1: 500, 2: 500}


def test_a_flaky_request_is_tried_again(bucket):
    bucket.put("p/1.parquet", rows(1, SOUND))
    faults = [503, None, 500]
    bucket.interfere = lambda path: faults.pop() if faults else None
    assert cells_of(baserate.evaluate(f"{bucket.url}/p/*", actual="truth", predicted="said")) == SOUND
    assert not faults


def test_an_object_that_is_replaced_after_the_listing_is_listed_again(bucket, project):
    bucket.put("p/1.csv", rows(1, BLIND))
    replacements = [rows(1, SOUND)]

    def replace_once(path):
        if "1.csv" in path and replacements:
            bucket.put("p/1.csv", replacements.pop())

    bucket.interfere = replace_once
    project.configure(path=f"{bucket.url}/p")
    assert cells_of(project.run(1)) == SOUND and not replacements


def test_a_login_that_may_see_only_its_own_folder_is_enough(bucket, tmp_path):
    bucket.put("team/p/1.csv", b"a\n1\n")
    bucket.interfere = lambda path: None if "prefix=team%2Fp%2F" in path else 403
    assert names(f"{bucket.url}/team/p/*", tmp_path) == [f"{bucket.url}/team/p/1.csv"]


def test_a_compressed_copy_is_left_out(bucket, tmp_path):
    for key, content in {"a.csv": b"a\n1\n", "b.csv": b"a\n2\n"}.items():
        bucket.put(key, content)
        bucket.put(f"{key}.gz", gzip.compress(b"a\n1\n"))
    assert names(bucket.url, tmp_path) == [f"{bucket.url}/{key}" for key in ("a.csv", "b.csv", "b.csv.gz")]


@on_seaweedfs
def test_a_wrong_key_is_named(bucket, monkeypatch, tmp_path):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "another-secret")
    with pytest.raises(BaserateError, match=r"403 Forbidden, SignatureDoesNotMatch.*Check AWS_ACCESS_KEY_ID"):
        names(bucket.url, tmp_path)


@pytest.mark.parametrize(
    ("url", "unset", "words"),
    [
        ("s3://absent/p", "", "NoSuchBucket.*Check the bucket's name"),
        ("s3://absent/p", "AWS_ALLOW_HTTP", "set AWS_ALLOW_HTTP=true"),
        ("s3://absent/p", "AWS_ACCESS_KEY_ID", "there is no login for s3://absent"),
        ("s3://me:hunter2@logs/p", "", "^a bucket's name must follow s3://"),
        ("s3://", "", "a bucket's name must follow"),
        ("hdfs://logs/p", "", "hdfs:// is not read"),
    ],
)
def test_mistakes(bucket, monkeypatch, tmp_path, url, unset, words):
    monkeypatch.delenv(unset, raising=False)
    with pytest.raises(BaserateError, match=words) as raised:
        names(url, tmp_path)
    assert "hunter2" not in str(raised.value)


def test_the_missing_extra_is_named(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "obstore.store", None)
    with pytest.raises(BaserateError, match=r'pip install "baserate\[s3\]"'):
        names("s3://logs/p", tmp_path)


def test_an_output_cannot_be_in_a_bucket(project):
    log = project.log("a.csv", rows(1, SOUND))
    assert "not on this machine" in project.cli("report", log, "-o", "s3://logs/a.html", code=2).stderr
    project.configure({"output": "s3://logs/out"})
    with pytest.raises(BaserateError, match="output: this must be on this machine"):
        project.run(1)
