import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkstand.drivers.errors import UnreadableFileError
from inkstand.drivers.page import Strokes
from inkstand.drivers.rasteriser import MARGIN_PX, rasterise
from inkstand.pages import read_file
from tests.drivers.exports import strokes_in
from tests.support import only_page

POINTS = st.lists(st.tuples(st.integers(-9999, 9999), st.integers(-9999, 9999)), min_size=3, max_size=30)


def ink(body):
    return f'<ink xmlns="http://www.w3.org/2003/InkML">{body}</ink>'.encode()


def paths(body):
    return [path.tolist() for path in strokes_in(ink(body)).paths]


def channels(attributes, order="XY"):
    return "<traceFormat>" + "".join(f'<channel name="{name}" {attributes}/>' for name in order) + "</traceFormat>"


@pytest.mark.parametrize(("units", "seconds"), [('units="ms"', 0.02), ('units="s"', 20), ("", 0.02)])
def test_force_and_time_are_kept(units, seconds):
    declared = f'<channel name="F"/><channel name="X"/><channel name="Y"/><channel name="T" {units}/>'
    strokes = strokes_in(ink(f"<traceFormat>{declared}</traceFormat><trace>7 1 2 0, '2 3 4 '20</trace>"))
    assert strokes.paths[0].tolist() == [[1, 2], [3, 4]]
    assert strokes.dynamics[0][1] == pytest.approx([seconds, 9], nan_ok=True)


@given(POINTS)
def test_difference_encoding_gives_the_same_points(points):
    first, second = np.diff(points, axis=0), np.diff(points, 2, axis=0)
    text = [f"{points[0][0]} {points[0][1]}", f"'{first[0, 0]}'{first[0, 1]}", f'"{second[0, 0]}"{second[0, 1]}']
    text += [f"{x} {y}".replace(" -", "-") for x, y in second[1:]]
    assert paths(f"<trace>{','.join(text)}</trace>") == [[list(point) for point in points]]


@given(st.text("0123456789 ,.-'\"!*?#eTF\n", max_size=40))
def test_any_trace_gives_a_page_or_a_refusal(text):
    try:
        page = only_page(ink(f"<trace>{text}</trace>"))
    except UnreadableFileError:
        return
    assert page.grey.max() == 255


def test_wildcards_hexadecimal_and_unknown_values():
    assert paths("<trace>#A 1, * 2, ? ?, '2 '3, * *, !0 !0</trace>") == [[[10, 1], [10, 2], [12, 5], [14, 8], [0, 0]]]


def test_channel_order_and_orientation():
    assert paths(channels('orientation="-ve"', "TYX") + "<trace>0 1 2</trace>") == [[[-2, -1]]]


def test_the_scale_comes_from_the_file_alone():
    resolutions = "".join(f'<channelProperty channel="{c}" name="resolution" value="1000" units="1/cm"/>' for c in "XY")
    source = channels('type="integer" units="cm"') + f"<channelProperties>{resolutions}</channelProperties>"
    counted = f'<definitions><context xml:id="c"><inkSource>{source}</inkSource></context></definitions>'
    assert paths(counted + '<traceGroup contextRef="#c"><trace>100 200</trace></traceGroup>') == [[[1, 2]]]
    in_inches = strokes_in(ink(channels('units="in"') + "<trace>1 2</trace>"))
    assert (in_inches.paths[0].tolist(), in_inches.units_per_mm) == ([[25.4, 50.8]], 1)
    assert strokes_in(ink(channels('units="dev"') + "<trace>1 2</trace>")).units_per_mm is None


def test_only_ink_that_is_shown_is_read_and_only_once():
    assert paths(
        '<definitions><trace xml:id="shown">1 1</trace><trace>2 2</trace>'
        '<brush xml:id="marker"><brushProperty name="rasterOp" value="maskPen"/></brush></definitions>'
        '<trace type="penUp">3 3</trace><trace brushRef="#marker">4 4</trace><trace id="5">5 5</trace>'
        '<traceGroup><traceView traceDataRef="5"/><traceView traceDataRef="#shown"/></traceGroup>'
    ) == [[[5, 5]], [[1, 1]]]


def test_an_affine_canvas_transform():
    transform = '<canvasTransform><mapping type="affine"><affine>0 2 1, -2 0 0,</affine></mapping></canvasTransform>'
    assert paths(f"<context>{transform}</context><trace>1 2, 3 4</trace>") == [[[5, -2], [9, -6]]]


def test_an_intermittent_tip_switch_holds_until_it_changes():
    declared = channels("").replace("</t", '<intermittentChannels><channel name="S"/></intermittentChannels></t')
    assert paths(declared + "<trace>0 0 T, 1 1, 2 2 F, 3 3, 4 4 T</trace>") == [[[0, 0], [1, 1]], [[4, 4]]]


def test_continued_traces_are_one_stroke_and_a_view_can_show_part_of_one():
    parts = '<trace xml:id="a" continuation="begin">0 0</trace><trace continuation="end" priorRef="#a">1 1</trace>'
    assert paths(parts) == [[[0, 0], [1, 1]]]
    defined = '<definitions><trace xml:id="t">1 1, 2 2, 3 3, 4 4</trace></definitions>'
    assert paths(defined + '<traceView traceDataRef="#t" from="2" to="3"/>') == [[[2, 2], [3, 3]]]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_byte_order_marks(encoding):
    plain = ink("<trace>0 0, 9 9</trace>")
    assert np.array_equal(only_page(plain.decode().encode(encoding)).grey, only_page(plain).grey)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (ink("<trace>1 2")[:-3], "damaged or incomplete"),
        (b"<html/>", "not a format that Inkstand reads"),
        (b'<!DOCTYPE ink [<!ENTITY a "1 2">]><ink><trace>&a;</trace></ink>', "entities"),
        (ink("<trace>1 two</trace>"), "'two' where a number"),
        (ink(channels("") + "<trace>1,5 2,5</trace>"), "full stops in decimals"),
        (ink("<trace>1 2 3 4 5 6</trace>"), "commas between points"),
        (ink("<trace>1 1e999</trace>"), "not a coordinate"),
        (ink('<trace contextRef="#gone">1 2</trace>'), "does not define"),
        (ink('<context xml:id="c" contextRef="#c"/>'), "levels of nesting"),
        (ink("<traceGroup>" * 100 + "</traceGroup>" * 100), "levels of nesting"),
        (ink("<trace>" + "1 2," * 2_000_001 + "</trace>"), "points on a page"),
        (ink("<trace>0 0, 0 1</trace><trace>9999999 0, 9999999 1</trace>"), "spread too widely"),
    ],
    ids=range(12),
)
def test_refusals_name_the_cause(data, cause):
    with pytest.raises(UnreadableFileError, match=cause):
        only_page(data)


@given(st.floats(1e-3, 1e4), st.floats(-1e4, 1e4))
def test_the_page_does_not_depend_on_the_device_s_units(zoom, shift):
    path = np.array([[0, 0], [10.3, 4.1], [20.7, 0.9]])
    plain, moved = rasterise(Strokes((path,), 1)), rasterise(Strokes((path * zoom + shift,), zoom))
    assert moved.px_per_mm == pytest.approx(plain.px_per_mm)
    assert (moved.grey.shape[1] - 2 * MARGIN_PX) / moved.px_per_mm == pytest.approx(20.7, abs=0.1)
    assert len(np.unique(moved.grey)) > 10, "edges are anti-aliased"


def test_a_stray_point_is_not_drawn():
    turn = np.linspace(0, 6, 60)
    circle = 10 * np.column_stack([np.cos(turn), np.sin(turn)])
    clean, stray = (
        Strokes((circle, circle + 30) * 3 + (last,), None) for last in (circle, np.insert(circle, 30, 400, 0))
    )
    assert np.array_equal(rasterise(stray).grey, rasterise(clean).grey)


def test_real_ink_files(shared):
    for file in (shared / "formats/inkml").glob("*ml"):
        (page,) = read_file(file)
        assert 0.005 < np.mean(page.grey < 128) < 0.2
        assert page.px_per_mm is None
