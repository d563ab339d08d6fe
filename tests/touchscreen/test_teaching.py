"""Teaching through the API, in its own process, with the real models."""

from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from edge_app.reader.images import decode_image, encode_jpeg
from edge_app.settings.recipes import load_version, recipe_names
from edge_app.simulator.labels import make_layout, teaching_carton
from tests.drawn import VALUE_X, frame, label, row_y
from tests.records.cartons import latest_audit

pytestmark = pytest.mark.slow


def test_a_recipe_is_tried_then_approved_and_versioned(office):
    post = office.browser("quality").post
    carton = teaching_carton(make_layout(1, "thermal", "en"))
    assert "not a JPEG" in post("/api/teach/upload", content=b"junk").json()["detail"]
    draft = post("/api/teach/upload", content=encode_jpeg(carton.frame)).json()["draft"]

    def step(name, body):
        return post(f"/api/teach/{draft}/{name}", json=body)

    def approve(design, **more):
        assert step("trial", design).json()[0]["verdict"] == "pass"
        return step("approval", {"design": design, "why": "New label", **more}).json()

    date = {"name": "production_date", "text": carton.printed["production_date"]}
    assert "more than one way" in step("proposal", {"name": "a", "fields": [date]}).json()["detail"]
    fields = [{"name": "net_weight", "text": carton.printed["net_weight"]}]
    rule = {"kind": "range", "field": "net_weight", "max": "900"}
    design = {"name": "case", "fields": fields, "rules": [rule]}
    assert step("approval", {"design": design, "why": "Untried"}).status_code == 409
    assert recipe_names(office.station) == []
    assert approve(design) == {"version": 1}
    assert step("approval", {"design": design, "why": "The reply was lost"}).json() == {
        "version": 1
    }
    unlinked = {"name": "case", "fields": fields, "unlinked": ["net_weight"]}
    assert "check less" in approve(unlinked)["detail"]
    assert approve(unlinked, accept_losses=True) == {"version": 2}

    first, second = (load_version(office.station, "case", version).recipe for version in (1, 2))
    assert first.fields["net_weight"].link and not second.fields["net_weight"].link
    assert [each.max for each in second.rules] == ["900"]
    entry = latest_audit(office.reader, "recipe_approved")
    assert entry.old == {"fields.net_weight.link": first.fields["net_weight"].link.model_dump()}
    assert entry.new["checks_less"] == ["fields.net_weight.link"]


def test_a_draft_shows_what_fails_on_its_photos(office):
    client, artwork = office.browser("quality"), label()
    # The printer has clipped the top of the gross weight.
    artwork[row_y("gross_weight") : row_y("gross_weight") + 15, VALUE_X:] = 255
    photo = frame(artwork)
    draft = client.post("/api/teach/upload", content=encode_jpeg(photo)).json()["draft"]

    def step(name, body=None):
        return client.post(f"/api/teach/{draft}/{name}", json=body)

    clipped = {"name": "flour", "fields": [{"name": "gross_weight", "text": "221.3"}]}
    shown = decode_image(client.get(step("proposal", clipped).json()["picture"]).content)
    is_outline = (shown[..., 2] > 180) & (shown[..., 1] < 90)
    assert 300 < is_outline.sum() < 2000 and shown.shape[1] < photo.shape[1]

    # No limit covers a good photo whose value is clipped, or a label that is out of its place.
    artwork[row_y("batch") : row_y("batch") + 18, VALUE_X:] = 255
    client.post(f"/api/teach/good/upload?draft={draft}", content=encode_jpeg(frame(artwork)))
    placement = {"centre": [0.2, 0.5], "max_shift": 0.1}
    edits = [{"op": "widen", "photos": [0]}, {"op": "placement", "placement": placement}]
    design = {"name": "flour", "fields": [{"name": "batch", "text": "K4072-118"}], "edits": edits}
    with ThreadPoolExecutor() as pool:
        trial = pool.submit(step, "trial", design)
        while not wait([trial], 0.1).done:
            step("cancel")
    assert "interrupted" in trial.result().json()["detail"]
    own = step("trial", design).json()[0]
    assert [reason["code"] for reason in own["reasons"]] == ["misplaced"]
    assert decode_image(client.get(own["picture"]).content).shape == photo.shape
    assessed = client.get(f"/api/teach/{draft}/assessment").json()
    warnings = "\n".join(assessed["warnings"])
    assert "The photo would be rejected: The label is out of place" in warnings
    assert "Photo 1 would be rejected: Batch" in warnings and assessed["needs_consent"]
