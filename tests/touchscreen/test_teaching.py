"""Teaching through the API, in its own process, with the real models."""

import pytest

from edge_app.reader.images import encode_jpeg
from edge_app.settings.recipes import load_version, recipe_names
from edge_app.simulator.labels import make_layout, teaching_carton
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
    unlinked = {"name": "case", "fields": fields, "unlinked": ["net_weight"]}
    assert "check less" in approve(unlinked)["detail"]
    assert approve(unlinked, accept_losses=True) == {"version": 2}

    first, second = (load_version(office.station, "case", version).recipe for version in (1, 2))
    assert first.fields["net_weight"].link and not second.fields["net_weight"].link
    assert [each.max for each in second.rules] == ["900"]
    entry = latest_audit(office.reader, "recipe_approved")
    assert entry.old == {"fields.net_weight.link": first.fields["net_weight"].link.model_dump()}
    assert entry.new["checks_less"] == ["fields.net_weight.link"]
