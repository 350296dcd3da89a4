"""The whole appliance, in headless Chromium."""

import re

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from appliance.demo.samples import TEXTS
from tests.running import on_the_glass, serving
from tests.support import first_ink_box, need_program, need_sane, synthetic_page, synthetic_png

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]

expect.set_options(timeout=60_000)


@pytest.fixture
def tab():
    chromium, faults = need_program("chromium"), []
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=OFFLINE) as browser:
        tab = browser.new_page(viewport={"width": 1400, "height": 1000})
        tab.on("pageerror", faults.append)
        tab.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        tab.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request.url))
        yield tab
    assert faults == []


def mean_of(tab, measure):
    return float(tab.locator("#measures tr", has_text=measure).locator("td").first.inner_text())


def test_a_real_scan_and_real_tablet_ink_are_measured_flagged_and_compared(tab, shared, sane_backends, tmp_path):
    need_sane()
    sane_backends("pnm")
    with Image.open(shared / "corpus/csafe/w0064_s01_pLND_r01.jpg") as paper:
        settings = on_the_glass(tmp_path, paper)
    with serving(tmp_path, settings) as daemon:
        tab.goto(daemon.address)
        tab.get_by_role("button", name="Scan").click()
        scan, ink = tab.locator(".card", has_text="scan-"), tab.locator(".card", has_text="a01-000z.inkml")
        expect(scan.locator(".badge")).to_have_text("print")
        daemon.drop("a01-000z.inkml", (shared / "corpus/ondb/a01-000z.inkml").read_bytes())
        expect(ink.locator(".badge")).to_have_text(re.compile("^(cursive|mixed|print)$"))  # with no reload
        expect(ink.locator("img")).to_have_js_property("naturalWidth", 480)

        for card, lines, words, unit, middle_zone in (
            (scan, 9, 86, "Middle zone mm", (2, 6)),
            (ink, 8, 54, "Middle zone px", (20, 70)),
        ):
            tab.goto(daemon.address)
            card.click()
            expect(tab.locator("#measures")).to_contain_text(unit)
            assert middle_zone[0] < mean_of(tab, "Middle zone") < middle_zone[1]
            expect(tab.locator("#sheet .middle")).to_have_count(lines)
            assert tab.locator("#sheet .words rect").count() == pytest.approx(words, rel=0.15)
            assert tab.locator("#sheet .characters rect").count() > 30
            rows = [row.split() for row in tab.locator("#style tr").all_inner_texts()]
            expect(tab.locator("#style .badge")).to_have_text(max(rows, key=lambda row: float(row[1][:-1]))[0].lower())
            tab.get_by_role("link", name="Word gap").click()
            gaps = tab.locator("#measures tr", has_text="Word gap").locator("td").last.inner_text()
            expect(tab.locator("#sheet .samples rect")).to_have_count(int(gaps))

        tab.get_by_role("link", name="Compare with another").click()
        tab.get_by_label("Known documents").select_option("1")
        tab.get_by_role("button", name="Compare").click()
        expect(tab.locator("#differences tr", has_text="Word gap")).to_contain_text("middle zones")
        expect(tab.locator("#differences tr", has_text="Pen lifts")).to_contain_text("left out of the distance")
        expect(tab.locator("#differences")).not_to_contain_text("Stroke width")


def test_the_examiner_follows_a_lead_and_pools_the_knowns(tab, tmp_path):
    files = [("questioned", "slanted-cursive", TEXTS[0]), ("other", "round-cursive", TEXTS[1])]
    files += [("known-1", "slanted-cursive", TEXTS[1][:99]), ("known-2", "slanted-cursive", TEXTS[1][99:])]
    with serving(tmp_path, '[evidence.scale]\n"the lab\'s own" = 5\n') as daemon:
        for seed, (name, hand, text) in enumerate(files):
            daemon.drop(f"{name}.png", synthetic_png(hand, text, seed))
        tab.goto(daemon.address)
        expect(tab.locator(".card .cursive")).to_have_count(len(files))
        tab.locator(".card", has_text="questioned").click()
        tab.get_by_role("link", name="Search for this hand").click()
        expect(tab.locator("main")).to_contain_text("leads, not identifications")
        expect(tab.locator("#leads a")).to_have_text([re.compile("known"), re.compile("known"), "other.png"])
        tab.get_by_role("button", name="Compare").first.click()
        expect(tab.locator("#evidence")).to_contain_text("the lab's own support to the same writer")
        expect(tab.locator("#score-plot path.this")).to_have_count(1)

        tab.get_by_role("link", name="questioned.png").click()
        tab.get_by_role("link", name="Compare with another").click()
        known = tab.get_by_label("Known documents")
        known.select_option(label=known.locator("option", has_text="known").all_inner_texts())
        tab.get_by_role("button", name="Compare").click()
        expect(tab.locator("#side-b figure")).to_have_count(2)
        for side in "ab":
            expect(tab.locator(f"#side-{side} rect.same")).to_have_count(5)
        expect(tab.locator("#differences .agrees").first).to_be_visible()


def test_the_examiner_overrides_the_gap_and_marks_a_character(tab, tmp_path):
    text = "a cat had a small hat and sat beside the gate"
    with serving(tmp_path) as daemon:
        daemon.drop("note.png", synthetic_png(text=text))
        tab.goto(daemon.address)
        expect(tab.get_by_role("button", name="Scan")).to_be_disabled()
        tab.locator(".card").click()
        words = tab.locator("#sheet .words rect")
        expect(words).to_have_count(11)
        tab.get_by_label("Word gap threshold").fill("500")
        tab.get_by_role("button", name="Apply").click()
        expect(words).to_have_count(2)
        tab.get_by_role("button", name="Automatic").click()
        expect(words).to_have_count(11)

        page, sheet = synthetic_page(text=text), tab.locator("#sheet").bounding_box()
        x, y, w, h = (value * sheet["width"] / page.grey.shape[1] for value in first_ink_box(page))
        tab.mouse.move(sheet["x"] + x - 3, sheet["y"] + y - 3)
        tab.mouse.down()
        tab.mouse.move(sheet["x"] + x + w + 3, sheet["y"] + y + h + 3)
        tab.mouse.up()
        tab.keyboard.type("a\n")
        expect(tab.locator("#sheet .matches rect")).to_have_count(text.count("a"))
        assert mean_of(tab, "Height of a") == pytest.approx(3.3, rel=0.1)
        tab.get_by_role("button", name="Remove").click()
        expect(tab.locator("#sheet .matches rect")).to_have_count(0)
        tab.goto(daemon.address)
    expect(tab.locator("#offline")).to_be_visible()
