"""Text is read right, or refused with the cause."""

import gzip
import json
import lzma

import pytest

from baserate.errors import SourceError
from sources.files.bench import NO_TIME

FOREIGN = [
    ("shift_jis", "不正", "正常"),
    ("shift_jis", "スパム", "ham"),
    ("euc_jp", "不正", "正常"),
    ("gbk", "是", "否"),
    ("big5", "是", "否"),
    ("euc_kr", "사기", "정상"),
    ("cp1251", "да", "нет"),
    ("koi8_r", "спам", "ok"),
    ("cp1253", "ναι", "όχι"),
    ("cp1250", "błąd", "dobry"),
    ("cp1254", "hayır", "evet"),
]


def as_csv(labels, note="x"):
    return "note,y,p\n" + "".join(f"{note},{label},1\n" for label in labels)


def as_json(labels, note="x"):
    records = ({"note": note, "y": label, "p": 1} for label in labels)
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def as_array(labels, note="x"):
    return "[" + ",\n".join(as_json(labels, note).splitlines()) + "]"


formats = pytest.mark.parametrize("write", [as_csv, as_json, as_array])


@pytest.mark.parametrize("write", [as_csv, as_json])
@pytest.mark.parametrize(("encoding", "yes", "no"), FOREIGN)
def test_another_encoding_is_refused_until_it_is_named(bench, write, encoding, yes, no):
    bench.write("a", write([yes, no, no]).encode(encoding))
    with pytest.raises(
        SourceError, match=r"logs/a, line [12], has .*not valid UTF-8. Set `encoding`"
    ) as caught:
        bench.count(columns=NO_TIME)
    assert caught.value.key == "encoding"
    assert bench.count(columns=NO_TIME, encoding=encoding).by("actual") == {yes: 1, no: 2}
    assert bench.notes == []


@pytest.mark.parametrize(
    "word", ["Zürich", "créée", "Ações", "päättää", "Ærø", "it’s", "€ 5", "ÉTÉ", "Größe"]
)
def test_western_text_is_read_with_a_note(bench, word):
    bench.write("a.csv", as_csv([word] * 300).encode("cp1252"))
    assert bench.count(columns=NO_TIME).by("actual") == {word: 300}
    assert bench.notes == [
        f'logs/a.csv is not UTF-8, and was read as Windows-1252. If "{word}" is misspelt, set `encoding`.'
    ]


def test_an_encoding_that_passes_for_western_shows_in_the_note(bench):
    bench.write("a.csv", as_csv(["défaut"]).encode("mac_roman"))
    assert 'If "dŽfaut" is misspelt' in bench.count(columns=NO_TIME).notes[0]
    assert bench.count(columns=NO_TIME, encoding="mac_roman").by("actual") == {"défaut": 1}


@formats
@pytest.mark.parametrize("save", [bytes, gzip.compress, lzma.compress])
def test_the_first_odd_byte_may_come_late(bench, write, save):
    bench.write("a", save(write(["ok"] * 30_000 + ["Zürich"]).encode("cp1252")))
    assert bench.count(columns=NO_TIME).by("actual") == {"ok": 30_000, "Zürich": 1}
    bench.write("a", save(write(["ok"] * 30_000 + ["Москва"]).encode("cp1251")))
    with pytest.raises(SourceError, match=f"line 30,00{2 if write is as_csv else 1}, has"):
        bench.count(columns=NO_TIME)


@formats
def test_a_cut_character_matters_only_in_a_column_that_is_used(bench, write):
    content = write(["défaut", "bon", "bon"], note="ok").encode()
    bench.write("a", content.replace(b"ok", b"caf\xc3", 1))
    assert bench.count(columns=NO_TIME).by("actual") == {"défaut": 1, "bon": 2}
    bench.write("a", content.replace(b"bon", b"d\xc3", 1))
    with pytest.raises(SourceError, match=r'has "d\ufffd", with bytes that are not valid UTF-8'):
        bench.count(columns=NO_TIME)


def test_a_lone_cut_character_is_not_taken_for_windows_1252(bench):
    bench.write("a.csv", as_csv(["ok", "cut"]).encode().replace(b"cut", b"caf\xc3"))
    with pytest.raises(SourceError, match="line 3, has"):
        bench.count(columns=NO_TIME)


def test_utf8_among_windows_1252_is_not_garbled(bench):
    bench.write("a.csv", as_csv(["Zürich", "Köln", "Genève"]).encode("cp1252") + "x,Málaga,1\n".encode())
    with pytest.raises(SourceError, match="line 2, has"):
        bench.count(columns=NO_TIME)


@formats
def test_an_unknown_encoding_does_no_harm_in_an_unused_column(bench, write):
    bench.write("a", write(["0", "1"], note="Москва").encode("cp1251"))
    assert bench.count(columns=NO_TIME).by("actual") == {"0": 1, "1": 1}


def test_a_real_replacement_character_is_only_a_character(bench):
    bench.write("a.csv", as_csv(["a\ufffd"]).encode("utf-16"))
    assert bench.count(columns=NO_TIME).by("actual") == {"a\ufffd": 1}


@formats
@pytest.mark.parametrize(
    "encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-be", "iso2022_jp"]
)
def test_an_encoding_that_shows_itself_needs_no_setting(bench, write, encoding):
    bench.write("a", write(["不正", "正常"] * 400, note="2026-03-13").encode(encoding))
    assert bench.count(columns=NO_TIME).by("actual") == {"不正": 400, "正常": 400}


@pytest.mark.parametrize("given", ["cp1251", "utf-16-le"])
def test_unicode_files_are_still_recognised_beside_the_named_encoding(bench, given):
    for name, encoding in enumerate([given, "utf-8", "utf-8-sig", "utf-16"]):
        bench.write(f"{name}.csv", as_csv(["да", "нет"]).encode(encoding))
    bench.write("ascii.csv", as_csv(["ok"]))
    assert bench.count(columns=NO_TIME, encoding=given).by("actual") == {"да": 4, "нет": 4, "ok": 1}


def test_a_named_encoding_that_does_not_fit_is_refused(bench):
    bench.write("a.csv", as_csv(["Zürich"]).encode("cp1252"))
    with pytest.raises(SourceError, match="not valid UTF-8"):
        bench.count(columns=NO_TIME, encoding="utf-8")


def test_label_files_have_their_own_encoding(bench):
    bench.write("a.csv", "id,p\n1,да\n")
    bench.write("labels/a.csv", "id,y\n1,да\n".encode("cp1251"))
    columns = {"time": None, "actual": None, "id": "id"}
    labels = {"path": "labels", "id": "id", "actual": "y"}
    with pytest.raises(SourceError, match=r"labels/a.csv, line 2") as caught:
        bench.count(columns=columns, labels=labels, encoding="cp1251")
    assert caught.value.key == "labels.encoding"
    bench.count(columns=columns, labels=labels | {"encoding": "cp1251"})
    assert bench.by("actual", "predicted") == {("да", "да"): 1}


def test_names_and_samples_are_not_garbled_either(bench):
    bench.write("a.csv", "город,y\nМосква,1\n".encode("cp1251"))
    with pytest.raises(SourceError, match=r"the header of logs/a.csv .* Set `encoding`"):
        bench.sample()
    assert bench.sample(encoding="cp1251")[0] == ["город", "y"]
    bench.write("a.csv", "label,y\nМосква,1\n".encode("cp1251"))
    with pytest.raises(SourceError, match="line 2, has"):
        bench.sample()
    assert bench.sample(encoding="cp1251") == (["label", "y"], [("Москва", "1")])
