import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkstand.validation.labels import LabelError, read_labels


def names(labels):
    return {writer: [file.name for file in files] for writer, files in labels.items()}


def folder_of(root, files):
    for file in files.split():
        (root / file).parent.mkdir(parents=True, exist_ok=True)
        (root / file).touch()
    return root


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ("a/1.PNG a/day2/2.inkml a/._1.png a/notes.txt b/1.tif", {"a": ["1.PNG", "2.inkml"], "b": ["1.tif"]}),
        ("0001-1-cropped.tif 0002-1-cropped.tif", {"0001": ["0001-1-cropped.tif"], "0002": ["0002-1-cropped.tif"]}),
        (
            "testset/pages/0001-1.tif trainset/pages/0001-2.tif testset/words/0001/0001-1-0-0-a.tif",
            {"0001": ["0001-1.tif", "0001-2.tif"]},
        ),
        (
            "s1/w0002_s01_pLND_r01.png s2/W0002_s02_pWOZ_r01.png",
            {"w0002": ["w0002_s01_pLND_r01.png", "W0002_s02_pWOZ_r01.png"]},
        ),
    ],
)
def test_a_folder(tmp_path, files, expected):
    assert names(read_labels(folder_of(tmp_path, files))) == expected


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ("a/1.png 2.png", "writer of 2.png is unknown"),
        ("a/2026-1.png b/2026-1.png", "two folders"),
        ("0001-1.tif a/letter.png", "a/letter.png is not"),
        ("a/notes.txt", "no scans"),
    ],
)
def test_a_folder_that_could_be_misread(tmp_path, files, message):
    with pytest.raises(LabelError, match=message):
        read_labels(folder_of(tmp_path, files))


@pytest.mark.parametrize(
    "text",
    [
        "file,writer\nscans/1.png,w1\nscans/2.png,w1\n",
        "\ufeffWriters, 2026\r\n\r\nWriter ID; note ;File name\r\nW1 ;a, b;scans\\2.png\r\n;;\r\nw1;;./scans/1.png\r\n",
        "author\tpath\nw1\tscans/1.png\nauthor\tpath\nw1\tscans/2.png\nw1\tscans/2.png",
    ],
)
def test_a_table_as_people_save_it(tmp_path, text):
    (table := tmp_path / "labels.csv").write_bytes(text.encode())
    assert read_labels(table) == {"w1": [tmp_path / "scans/1.png", tmp_path / "scans/2.png"]}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"file,writer\n1.png,a\n2.png\n", "line 3"),
        (b"file,writer\n1.png,a\n1.png,b\n", "two writers"),
        (b"file,path,writer\n", "both 'file' and 'path'"),
        (b"1.png,a\n", "no header"),
        (b"file,writer\n1.png,\xe9\n", "UTF-8"),
        (b"file,writer\n" + b"".join(b"%d.png,a\n" % n for n in range(20_001)), "more than 20,000"),
    ],
    ids=range(6),
)
def test_a_bad_table_names_its_cause(tmp_path, data, message):
    (table := tmp_path / "labels.csv").write_bytes(data)
    with pytest.raises(LabelError, match=message):
        read_labels(table)


@given(st.dictionaries(*[st.text('ab,;"|é', min_size=1)] * 2, min_size=1), st.sampled_from(",;\t"))
def test_any_names_survive_any_separator(tmp_path_factory, writer_of, separator):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([("file", "writer"), *writer_of.items()])
    (table := tmp_path_factory.mktemp("table") / "labels.csv").write_bytes(text.getvalue().encode())
    assert {file: writer for writer, files in names(read_labels(table)).items() for file in files} == writer_of
