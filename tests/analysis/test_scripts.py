"""Real pages in other scripts: what is measured, what is withheld, and what is compared."""

import numpy as np
import pytest

from inkstand.analysis.measures.template_search import cut_template
from inkstand.analysis.presentation.result_text import remarks
from inkstand.analysis.results import AnalysisError
from inkstand.pages import read_file
from tests.analysis.comparing import analysed_file, between, files_by_writer, kinds
from tests.analysis.drawing import analysed


def first_pages(shared, name, count=4):
    split = "train" if name == "bangla" else "test"  # it has no other
    return [analysed_file(files[0]) for files in files_by_writer(shared, name, split)[:count]]


@pytest.mark.parametrize("name", ["greek-en", "vnondb", "slovak", "emothaw", "emothaw-caps", "ibmub"])
def test_latin_letters_are_known_with_any_accents(shared, name):
    for page in first_pages(shared, name):
        assert (page.script, bool(page.letters)) == ("Latin", True)


@pytest.mark.parametrize(("name", "script"), [("greek", "Greek"), ("arabic", "Arabic"), ("bangla", "other")])
def test_another_script_is_measured_with_no_flag_and_no_letter_names(shared, name, script):
    for page in first_pages(shared, name, 2):
        assert (page.script, page.turn_degrees, page.letters, page.characters) == (script, 0, (), ())
        assert {(each.style.label, each.style.discreteness) for each in (page, *page.lines)} == {("undetermined", None)}
        assert {"middle_zone", "word_gap", "slant"} <= page.measures.keys()
        assert not [name for name in page.measures if "_of_" in name]
        assert any("script" in remark for remark in remarks(page))


def test_no_line_of_arabic_is_set_aside_and_a_page_that_is_upside_down_is_turned(shared):
    assert [page.set_aside for page in first_pages(shared, "arabic", 8)] == [()] * 8
    grey = next(read_file(files_by_writer(shared, "arabic")[0][0])).grey
    assert ((turned := analysed(np.rot90(grey, 2))).turn_degrees, turned.script) == (180, "Arabic")


@pytest.mark.parametrize(("name", "kind"), [("greek", "paper"), ("arabic", "Arabic")])
def test_greek_and_arabic_get_ratios(shared, name, kind):
    writers = [files[:2] for files in files_by_writer(shared, name) if files[1:]][:4]
    firsts, seconds = ([analysed_file(files[page]) for files in writers] for page in (0, 1))
    assert between(firsts[0], seconds[0]).evidence.kind == kind
    log10_lrs = np.array([[between(first, second).log10_lr for second in seconds] for first in firsts])
    assert np.median(np.diag(log10_lrs)) > 1 > 0 > np.median(log10_lrs)


def test_other_scripts_and_one_against_another_are_declined_by_name(shared):
    greek, english = (first_pages(shared, name)[0] for name in ("greek", "greek-en"))
    bangla = first_pages(shared, "bangla", 2)
    assert kinds(across := between(greek, english)) == ["unlike scripts"]
    assert "in Greek script and the known writing in Latin script" in across.note
    assert "has pages in Greek and Latin script" in between(first_pages(shared, "greek")[1], greek, english).note
    assert kinds(other := between(*bangla)) == ["other script"] * 2
    assert other.score is not None


def test_a_marked_character_in_another_script_needs_its_name(shared):
    path = files_by_writer(shared, "greek")[0][0]
    word = min(analysed_file(path).lines[1].words, key=lambda box: box.w)
    page = next(read_file(path))
    assert cut_template(page, word, "\N{GREEK SMALL LETTER ETA}").is_read is False
    with pytest.raises(AnalysisError, match="Only Latin letters"):
        cut_template(page, word)
