"""Changing a recipe, teaching with every option, and setting up the camera, by touch."""

from hashlib import sha256

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from edge_app.errors import UserError
from edge_app.label.job import Job
from edge_app.reader.images import save_image
from edge_app.reader.template import Template
from edge_app.records.picture_files import kept_path
from edge_app.records.rows import NewRecord
from edge_app.settings.recipes import kept_versions, peek_recipe, recipe_file, save_recipe
from tests.drawn import VALUE_X, frame, inspect, label, lesson, row_y
from tests.records.cartons import NOON, latest_audit
from tests.touchscreen.office import PIN
from tests.touchscreen.panel import in_language

pytestmark = pytest.mark.browser

BARCODE = "(01)09312345678907(10)K4072-118"
CHANGE_DRAFT = """(changes) => {
  const draft = JSON.parse(localStorage["draft.recipe"]);
  localStorage["draft.recipe"] = JSON.stringify({ ...draft, ...changes });
}"""


def store(office, template, photo, models):
    inspection = inspect(photo, template, models)
    key = office.records.add(NewRecord(carton_id=1, time=NOON, inspection=inspection)).id
    path = kept_path(office.station, key, inspection.verdict != "pass")
    path.parent.mkdir(parents=True, exist_ok=True)
    save_image(path, photo)
    name = path.relative_to(office.station).as_posix()
    office.records.add_image(key, name, sha256(path.read_bytes()).hexdigest())


def approve(panel, why, version, accepts=False):
    if accepts:
        expect(panel.button("Approve")).to_be_disabled()
        panel.double_tap("I accept what is listed")
    panel.double_tap("Approve")
    panel.tap(why)
    panel.sees("{name}, version {version}", name="flour", version=version)
    panel.tap("OK")


@in_language("en")
def test_a_recipe_is_changed_widened_and_rolled_back(open_panel, office, models, language):
    fields = {"batch": "K4072-118", "net": "208.5"}
    taught = lesson(frame(label(BARCODE)), models, **fields).taught
    template = Template(save_recipe(office.station, taught, None))
    for artwork in (
        label(BARCODE, batch="K4072-119"),
        label(BARCODE, title="HARBOUR MILLS RYE FLOUR"),
        label("(01)09312345678907(10)74072-118", batch="74072-118"),
    ):
        store(office, template, frame(artwork), models)
    panel = open_panel(office.serve(), language)
    panel.switch_to("quality", PIN)

    panel.go("Review")
    panel.page.locator(".card").nth(1).tap()
    expect(panel.top.locator(".beside").first.locator("canvas")).to_have_count(2)
    panel.look("taught-beside-seen")
    panel.tap("Close")
    panel.page.locator(".card").first.tap()
    panel.tap("Overturn", "The label is right and readable")
    expect(panel.page.locator(".card")).to_have_count(2)
    panel.go("Line")
    panel.look("line-reject")

    panel.go("More", "Recipes")
    panel.sees("flour")
    panel.look("recipes")
    panel.tap("flour")
    panel.sees("All else must look as taught")
    panel.look("recipe")
    # As after a restart: the draft is gone, and its edit names a photo after one that was refused.
    lost = {"key": "gone", "edits": [{"op": "widen", "photos": [1]}]}
    panel.page.evaluate(CHANGE_DRAFT, lost)
    panel.page.reload()
    panel.tap("More…")
    panel.look("recipe-more")
    panel.tap("Good cartons")
    panel.double_tap(panel.top.locator(".card"))
    panel.look("good-cartons")
    panel.tap("Use these", "Try it")
    panel.sees("No new escape")
    panel.sees("Good, now passes")
    panel.look("widened")
    approve(panel, "Good cartons were rejected", 2, accepts=True)

    panel.tap("flour")
    panel.tap_print("208.5")
    panel.look("field-menu")
    panel.tap("Rename", "Net weight", "Net weight", "Sensitivity")
    panel.retype("700")
    panel.sees("100", within="dialog [role=alert]")
    panel.retype("60")
    panel.sees("Sensitivity {sensitivity}, margin {margin}", sensitivity=60, margin="")
    panel.tap_print("14-MAY")
    panel.tap("Field")
    panel.look("tapped-print")
    panel.tap("Next")
    panel.look("field-name")
    panel.tap("Production date")
    panel.sees("DD-MMM-YY")
    panel.tap("Rules", "Add rule", "Within a range", "Net weight")
    panel.key_in("300")
    panel.key_in("250")
    expect(panel.top.get_by_role("alert")).to_be_visible()
    expect(panel.top.locator("input")).to_have_value("300")
    panel.retype("240")
    panel.key_in("")
    panel.sees("≥ 240")
    panel.page.reload()
    panel.tap("Try it")
    panel.sees("It cannot be approved")
    expect(panel.button("Approve")).to_be_disabled()
    panel.look("objection")
    panel.tap("Back", "Rules", "Within a range")
    panel.retype("200")
    panel.key_in("")
    panel.tap("Back", "Batch", "Need not equal the barcode", "Try it")
    panel.sees("It would check less", within="main .panel")
    panel.sees("Unreviewed, now passes")
    panel.look("losses")
    approve(panel, "Rules changed", 3, accepts=True)
    recipe = peek_recipe(office.station, "flour")
    assert list(recipe.fields) == ["batch", "net_weight", "production_date"]
    assert [(rule.field, rule.min, rule.max) for rule in recipe.rules] == [
        ("net_weight", "200", "250")
    ]
    assert recipe.fields["batch"].format.shapes == ("X9999-999",)
    assert recipe.fields["net_weight"].limits.damage < taught.recipe.fields["net"].limits.damage
    entry = latest_audit(office.reader, "recipe_approved")
    assert (entry.who, entry.new["checks_less"]) == ("quality", ["fields.batch.link"])

    expected = {"net_weight": "208.5"}
    job = office.records.start_job(Job(recipe="flour", expected=expected), "operator")
    panel.tap("flour", "More…", "Versions")
    panel.look("versions")
    panel.top.locator(".choices button").nth(1).tap()
    panel.sees("From version {old} to {new}", old=3, new=2)
    panel.look("difference")
    panel.top.locator(".primary").tap()
    panel.sees("It cannot be approved")
    office.records.add_job_step(job.id, "ended", "operator")
    panel.tap("Back", "Try it")
    approve(panel, "The last change was wrong", 4, accepts=True)
    assert list(peek_recipe(office.station, "flour").fields) == ["batch", "net"]

    path = recipe_file(office.station, "flour")
    path.write_text(path.read_text().replace("X9999-999", "XXXXX-XXX"))
    office.status = office.status.model_copy(update={"edited_recipes": ("flour",)})
    panel.go("Line")
    panel.tap("Open", within="header")
    panel.tap("File edited", "Look at the edit")
    panel.sees("X9999-999 → XXXXX-XXX")
    approve(panel, "Rules changed", 5, accepts=True)
    assert kept_versions(office.station, "flour") == [1, 2, 3, 4, 5]
    panel.go("More", "Audit trail")
    panel.sees("X9999-999 → XXXXX-XXX")
    panel.look("audit-recipes")


@in_language("zh")
def test_teaching_has_every_option_and_loses_no_work(open_panel, office, tmp_path, language):
    save_image(tmp_path / "more.png", frame(label(title="HARBOUR MILLS RYE FLOUR")))
    office.camera = lambda: frame(label())
    panel = open_panel(office.serve(), language)
    panel.switch_to("quality", PIN)
    panel.go("More", "Teach a label")
    panel.sees("Not live: an earlier picture")
    panel.tap("Take photo", "More…")
    panel.look("teach-more")
    panel.tap("Outline the label")
    panel.sees("Tap the label's four corners, clockwise from its top left")
    panel.tap_picture((263, 189), (958, 224), (926, 686))
    panel.look("teach-outline")
    panel.tap_picture((237, 657))
    panel.tap_print("208.5")
    panel.tap("Next", "Net weight")
    panel.sees("208.5", within="button.part")
    for text, kind in (("K4072", "Variable"), ("221.3", "Fixed")):
        panel.tap_print(text)
        panel.tap("Not a field…", kind)
    panel.tap("Draw")
    panel.tap_picture((20, 455), (600, 515))
    panel.look("teach-area")
    panel.tap("Ignored", "Next")
    panel.retype("flour")
    panel.tap("Rules", "Add rule", "One of a list", "Net weight")
    panel.key_in("208.5")
    panel.key_in("")
    panel.tap("Back", "Back")

    panel.page.reload()
    panel.page.locator("header .user").tap()
    panel.tap("Sign out", "Sign in")
    panel.sign_in("quality", PIN)
    for _ in range(2):
        panel.page.locator("header > .square").tap()
    panel.tap("Draw")
    panel.tap_picture((340, 280), (560, 335))
    panel.tap("Field")
    panel.retype("14-MAY-26")
    panel.tap("Production date")
    panel.sees("DD-MMM-YY")
    panel.tap("Next")
    panel.key_in("")
    panel.tap("More…", "Good cartons")
    panel.upload(tmp_path / "more.png")
    panel.sees("FINE", within="main .scroller")
    panel.tap("More…", "Angle and place", "In the picture")
    for typed in ("0", "-9", "", "0"):
        panel.retype(typed)
    expect(panel.top.locator("input")).to_have_value("-9")
    for typed in ("9", ""):
        panel.retype(typed)
    panel.tap("Try it")
    panel.look("trying")
    panel.tap("Cancel", "Try it")
    # The station saves it, and its reply is lost.
    panel.page.route("**/approval", lambda route: (route.fetch(), route.abort()), times=1)
    panel.tap("Approve", "New label")
    panel.sees("The recipe may have been saved. Approve it again: that saves it only once.")
    panel.tap("OK")
    approve(panel, "New label", 1)
    recipe = peek_recipe(office.station, "flour")
    assert list(recipe.fields) == ["net_weight", "production_date"]
    assert [rule.values for rule in recipe.rules] == [("208.5",)]
    assert recipe.placement.max_skew_deg == 9
    kinds = {zone.text[:4]: zone.kind for zone in recipe.zones}
    assert kinds.items() >= {"K407": "variable", "221.": "fixed", "Keep": "ignored"}.items()

    panel.go("More", "Teach a label", "Take photo", "More…", "Code only", "More…", "Type a value")
    panel.retype("K4072-118")
    panel.tap("Batch")
    panel.sees("K4072-118", within="button.part")
    panel.tap("Next")
    panel.retype("can")
    panel.sees("All else is ignored")
    panel.look("code-only")

    grain = np.random.default_rng(0)
    for advice, blur in (
        ("Smeared by motion. Shorten the exposure, and add light.", (13, 1)),
        ("Out of focus. Turn the lens until the sharpness is highest.", (13, 13)),
    ):
        picture = cv2.blur(frame(label()), blur)
        office.camera = lambda seen=picture: seen ^ grain.integers(2, size=seen.shape, dtype="u1")
        panel.go("More", "Camera set-up")
        panel.sees(advice)
    expect(panel.page.locator(".notice-over")).to_be_hidden()
    panel.look("camera-blurred")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_wrong_pass_is_marked_and_a_new_miss_is_pictured(open_panel, office, models, language):
    taught = lesson(frame(label()), models, batch="K4072-118").taught
    store(office, Template(save_recipe(office.station, taught, None)), frame(label()), models)
    panel = open_panel(office.serve(), language)
    panel.switch_to("quality", PIN)

    panel.go("Search", "Batch")
    panel.key_in("K4072-118")
    panel.page.locator(".card").tap()
    panel.look("pass")
    panel.tap("Wrong pass", "The data is wrong")
    expect(panel.page.locator(".card")).to_contain_text(panel.words("Wrong pass"))
    assert (office.station / "recipes/flour/bad/record-1.jpg").exists()

    panel.go("More", "Recipes")
    panel.tap("flour")
    panel.tap_print("MILLS")
    panel.tap("Not a field…", "Variable", "Try it")
    panel.sees(
        "{defect} in {place} would pass", defect=panel.words("A wrong character"), place="MILLS"
    )
    expect(panel.page.locator(".miss img").first).not_to_have_js_property("naturalWidth", 0)
    expect(panel.button("Approve")).to_be_disabled()
    panel.look("new-miss")


@in_language("zh")
def test_fixed_words_are_listed_and_a_recipe_is_retired(open_panel, office, models, language):
    note = "Keep dry. Store off the floor."
    taught = lesson(frame(label()), models, batch="K4072-118", note=note).taught
    save_recipe(office.station, taught, None)
    panel = open_panel(office.serve(), language)
    panel.switch_to("quality", PIN)
    panel.go("More", "Recipes")
    panel.tap("flour")
    expect(panel.page.locator("rect.room")).to_have_count(1)
    panel.look("room")
    words = panel.page.locator("button.part.fixed", has_text="HARBOUR")
    words.scroll_into_view_if_needed()
    panel.look("fixed-words")
    panel.tap("More…", "Retire", "It is no longer made")
    panel.look("retire")
    panel.tap("Retire")
    panel.sees("No label has been taught")
    assert latest_audit(office.records.reader, "recipe_retired").who == "quality"


@in_language("en")
def test_a_correction_sets_the_format_and_a_refusal_shows_its_place(
    open_panel, office, tmp_path, language
):
    def unplugged():
        raise UserError("The camera gives no picture now")

    artwork, office.camera = label(), unplugged
    artwork[row_y("gross_weight") : row_y("gross_weight") + 15, VALUE_X:] = 255
    save_image(tmp_path / "clipped.png", frame(artwork))
    panel = open_panel(office.serve(), language)
    panel.switch_to("quality", PIN)
    panel.go("More", "Teach a label")
    panel.sees("The camera gives no picture now", within=".picture")
    panel.look("no-picture")
    panel.upload(tmp_path / "clipped.png")

    panel.tap("More…", "Type a value")
    panel.retype("14MAY-26")
    panel.tap("Production date", "14MAY-26", "Format", "Date")
    panel.retype("DDMMM-YY")
    panel.tap("14MAY-26", "Correct it")
    # A failure that is not about the format must not drop it.
    panel.page.route("**/teach/format", lambda route: route.abort(), times=1)
    panel.retype("15MAY-26")
    panel.sees("The station does not answer", within="dialog [role=alert]")
    panel.retype("14-MAY-26")
    panel.sees("DD-MMM-YY", within="button.part")

    panel.tap("More…", "Type a value")
    panel.retype("221.3")
    panel.tap("Gross weight")
    panel.sees("221.3")
    panel.tap("Next")
    panel.retype("flour")
    expect(panel.top.locator("img.place")).not_to_have_js_property("naturalWidth", 0)
    panel.sees("its top or bottom is cut off")
    expect(panel.top).not_to_contain_text("on the photo")
    panel.look("refused")
