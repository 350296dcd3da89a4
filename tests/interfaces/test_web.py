import pytest

from appliance.casework import corrections, intake, scans, status
from appliance.casework.calibrations import EvidenceSettings
from appliance.daemon.worker import analyse_document
from appliance.web.app import create_app
from tests.support import synthetic_png

HOSTILE_NAME = '"><script>alert(1)</script>\r\nX: y.png'


@pytest.fixture
def client(store):
    for data in (synthetic_png(), synthetic_png(text="paid"), b"not a page"):
        analyse_document(store, intake.receive(store, data, intake.Arrival("folder", HOSTILE_NAME)))
    return create_app(store.folder, EvidenceSettings()).test_client()


def test_names_stay_text_in_every_view_and_header(client):
    comparison = client.post("/comparisons", data={"a": 1, "b": 2}).location
    for path in (
        "/",
        "/documents",
        "/documents?failed",
        "/documents/1",
        "/documents/3",
        "/comparisons",
        comparison,
        "/documents/1/leads",
    ):
        response = client.get(path)
        assert "&lt;script&gt;alert" in response.text
        assert "<script>alert" not in response.text
        assert "default-src 'self'" in response.headers["Content-Security-Policy"]
    with client.get("/documents/1/original") as download:
        assert download.data == synthetic_png()
        assert "X" not in download.headers


def test_a_document_says_why_it_has_no_flag(client):
    assert "too little writing" in client.get("/documents/2").text
    assert "not a format that Inkstand reads" in client.get("/documents/3").text


def test_a_declined_comparison_gives_its_reason_and_no_ratio(client):
    view = client.post("/comparisons", data={"a": 2, "b": 1}, follow_redirects=True).text
    assert "No likelihood ratio" in view
    assert "The questioned writing is too short" in view
    assert "score-plot" not in view


def test_other_sites_can_neither_read_nor_scan(client, store):
    assert client.get("/", headers={"Host": "elsewhere.example"}).status_code == 400
    assert client.post("/scan", headers={"Origin": "http://elsewhere.example"}).status_code == 403
    assert scans.latest(store) is None
    assert client.post("/scan", headers={"Origin": "http://localhost"}).status_code == 303
    assert scans.latest(store).open


@pytest.mark.parametrize(
    ("path", "form", "message"),
    [
        *(("/documents/1/pages/1/word-gap", {"px": px}, "above 0") for px in ("", "-1", "nan", "inf", "wide")),
        ("/documents/1/pages/1/marks", {"letter": "a", "box": "0,0,20,20"}, "no writing"),
        ("/documents/1/pages/1/marks", {"letter": "a", "box": "here"}, "X,Y,W,H"),
        ("/documents/1/pages/1/marks", {"letter": "", "box": "0,0,20,20"}, "Name the marked"),
        ("/comparisons", {"a": 1, "b": 1}, "different known"),
        ("/comparisons", {"a": 1}, "one or more"),
        ("/comparisons", {"a": 1, "b": 3}, "must be analysed"),
    ],
)
def test_a_bad_form_is_explained_and_changes_nothing(client, store, path, form, message):
    response = client.post(path, data=form)
    assert response.status_code == 400
    assert message in response.text
    assert corrections.history(store, 1) == []


def test_what_does_not_exist(client):
    for path in ("/documents/9", "/documents/1/pages/2", "/documents/3/pages/1/full.png", "/comparisons/1"):
        assert client.get(path).status_code == 404
    assert client.get(f"/documents/{10**30}").status_code == 404


def test_health_follows_the_parts(client, store):
    assert client.get("/healthz").status_code == 503
    for part, state in (("scanner", "absent"), ("inbox", "ready"), ("analysis", "ready")):
        status.report(store, part, state)
    assert client.get("/healthz").status_code == 200
