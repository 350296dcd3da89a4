import io
import zlib

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image

from inkstand.drivers.errors import UnreadableFileError
from tests.drivers import exports
from tests.drivers.exports import POINT_MM, pdf_of, saved, scan, strokes_in
from tests.drivers.test_pen_formats import PATHS, assert_same_paths, in_mm
from tests.support import json_lines, only_page, pages_in

PICTURE = "/Resources<</XObject<</picture 5 0 R>>>>"
WHOLE_PAGE = "q 210 0 0 -297 0 297 cm /picture Do Q"


def stream(data, keys=""):
    return f"<<{keys}/Filter/FlateDecode/Length {len(data)}>>\nstream\n{data.decode('latin-1')}\nendstream"


def picture(grey):
    keys = f"/Subtype/Image/Width {grey.shape[1]}/Height {grey.shape[0]}/ColorSpace/DeviceGray/BitsPerComponent 8"
    return stream(zlib.compress(grey.tobytes()), keys)


def changed(data, change):
    change(document := pdfium.PdfDocument(data))
    document.save(file := io.BytesIO())
    document.close()
    return file.getvalue()


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_each_scanned_page_comes_out_pixel_for_pixel_as_displayed(turn):
    bilevel = scan().convert("1", dither=Image.Dither.NONE)
    lying = bilevel.rotate(turn, expand=True)
    data = saved(lying, "PDF", resolution=300, save_all=True, append_images=[lying])
    pages = pages_in(changed(data, lambda document: [page.set_rotation(turn) for page in document]))
    assert [np.array_equal(page.grey, bilevel.convert("L")) for page in pages] == [True] * 2
    assert pages[0].px_per_mm == pytest.approx(300 / 25.4)


def test_one_page_gives_one_result_however_it_is_saved(tmp_path):
    grey, exif = scan(), Image.Exif()
    exif[0x0112] = 6
    ways = {
        "plain.png": (grey, {}),
        "cmyk.tif": (grey.convert("CMYK"), {}),
        "deep.tif": (Image.fromarray(np.asarray(grey) * np.uint16(257)), {}),
        "clear.png": (Image.fromarray(np.dstack([np.zeros_like(grey), ~np.asarray(grey)])), {}),
        "turned.jpg": (grey.rotate(90, expand=True), {"exif": exif, "quality": 95}),
        "colour.pdf": (grey.convert("RGB"), {"quality": 95}),
        "palette.pdf": (grey.convert("P"), {}),
        "fax.tif": (grey.resize((grey.width, grey.height // 2)), {"dpi": (300, 150)}),
        "fax.pdf": (grey.resize((grey.width, grey.height // 2)), {"dpi": (300, 150), "quality": 95}),
    }
    for name, (image, options) in ways.items():
        image.save(tmp_path / name, **{"dpi": (300, 300)} | options)
    plain, *others = json_lines("analyse", *(tmp_path / name for name in ways))
    for other in others:
        assert [len(line["words"]) for line in other["lines"]] == [len(line["words"]) for line in plain["lines"]]
        assert other["style"]["label"] == plain["style"]["label"]
        assert other["measures"]["middle_zone"]["mean"] == pytest.approx(plain["measures"]["middle_zone"]["mean"], 0.03)


def test_a_scan_placed_at_72_dpi_or_within_a_layout_has_no_scale():
    assert only_page(saved(scan(), "PDF")).px_per_mm is None
    laid_out = pdf_of("q 150 0 0 -80 20 100 cm /picture Do Q", PICTURE, [picture(np.asarray(scan()))])
    assert only_page(laid_out).px_per_mm is None


def test_ink_over_a_template_is_strokes_and_over_a_scan_loses_neither():
    ruled, written = np.full((3508, 2480), 255, np.uint8), np.full((3508, 2480), 255, np.uint8)
    ruled[::100] = 150
    written[2000 : 2000 + scan().height, : scan().width] = scan()
    on_ruled, on_written = (
        pdf_of(f"{WHOLE_PAGE} 0.3 w {exports.pdf_lines(PATHS)}", PICTURE, [picture(under)])
        for under in (ruled, written)
    )
    assert_same_paths(in_mm(strokes_in(on_ruled)))
    both = only_page(on_written)
    assert (both.medium, both.grey[:2000].min(), both.grey[2000:].min()) == ("image", 0, 0)


def test_ink_annotations_with_no_appearance():
    lists = "".join(f"[{' '.join(f'{x / POINT_MM:.3f} {842 - y / POINT_MM:.3f}' for x, y in path)}]" for path in PATHS)
    annotation = f"<</Type/Annot/Subtype/Ink/F 4/Rect[0 0 595 842]/C[0 0 0]/BS<</W 1>>/InkList[{lists}]>>"
    found = in_mm(strokes_in(pdf_of("", "/Annots[5 0 R]", [annotation])))
    assert_same_paths([path[1:] for path in found])  # pdfium draws a line to the first point too


def nested_forms():
    """Ten levels of ten."""
    calls = zlib.compress(b"/f Do " * 10)
    form = "/Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</f {} 0 R>>>>"
    return pdf_of("/picture Do", PICTURE, [stream(calls, form.format(number + 1)) for number in range(5, 15)])


def many_pages(document):
    for _ in range(500):
        document.new_page(9, 9)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: exports.pdf(PATHS)[:-30], "ends early"),
        (lambda: b"%PDF-1.4\n%%EOF", "damaged"),
        (lambda: changed(pdf_of(""), many_pages), "500 pages"),
        (lambda: pdf_of(WHOLE_PAGE, PICTURE, [picture(np.zeros((1, 1))).replace(" 1/", " 20000/")]), "85,000,000"),
        (lambda: pdf_of(WHOLE_PAGE, PICTURE, [picture(np.zeros((9, 9))).replace("Flate", "DCT")]), "cannot be decoded"),
        (nested_forms, "too much time or memory"),
    ],
    ids=range(6),
)
def test_refusals_name_the_cause(make, cause):
    with pytest.raises(UnreadableFileError, match=cause):
        pages_in(make())
