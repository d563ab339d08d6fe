"""A good photo excuses the same look in the same place, and nothing else."""

from dataclasses import replace

import cv2
import pytest

from edge_app.errors import UserError
from edge_app.reader.template import Template
from edge_app.settings.recipes import load_recipes, load_version, recipe_file, save_recipe
from edge_app.teaching.changes import changes
from edge_app.teaching.teach import add_photos
from tests.drawn import frame, inspect, label, lesson


def marked(mark="+", x=600, **values):
    return frame(cv2.putText(label(**values), mark, (x, 330), 0, 1.3, 25, 4, cv2.LINE_AA))


@pytest.fixture(scope="module")
def taught(models):
    return lesson(frame(label()), models, [marked(), frame(label(), left=270)]).taught


def test_the_same_mark_passes_and_only_through_the_further_reference(taught, models):
    photo = marked(batch="B1111-000")
    assert inspect(photo, Template(taught), models).reasons == ()
    alone = replace(taught, recipe=taught.recipe.model_copy(update={"further_references": ()}))
    assert inspect(photo, Template(alone), models).verdict == "reject"


@pytest.mark.parametrize(("mark", "x"), [("8", 600), ("K", 600), ("+", 540), ("++", 600)])
def test_another_mark_or_place_is_rejected(mark, x, taught, models):
    assert inspect(marked(mark, x), Template(taught), models).verdict == "reject"


def test_a_photo_with_a_spoiled_letter_does_not_excuse_it(models):
    spoiled = frame(cv2.circle(label(), (135, 40), 11, 25, -1))
    taught = lesson(frame(label()), models, [spoiled, frame(label(), left=270)]).taught
    assert inspect(spoiled, Template(taught), models).verdict == "reject"


def test_a_blurred_photo_excuses_no_other_letter(models):
    soft = [cv2.GaussianBlur(frame(label(), left=270), (0, 0), sigma) for sigma in (2.5, 3.5)]
    template = Template(lesson(frame(label()), models, soft).taught)
    for word in ("HARBOUB", "HABBOUR", "NARBOUR", "HARROUR", "HAREOUR", "HARBOOR"):
        photo = frame(label(title=f"{word} MILLS FINE FLOUR"))
        assert inspect(photo, template, models).verdict == "reject", word


def test_adding_one_is_a_change_that_checks_less(taught, models):
    more = add_photos(taught, {"new": marked("K")}, models).taught
    assert inspect(marked("K"), Template(more), models).reasons == ()
    assert any(e.path == "further_references" and e.is_loss for e in changes(taught, more))


def test_they_are_saved_with_each_version_and_checked_as_they_load(taught, tmp_path):
    save_recipe(tmp_path, taught, None)
    assert len(taught.further) == 2
    assert load_version(tmp_path, "flour", 1).further == taught.further
    name = taught.recipe.further_references[0]
    recipe_file(tmp_path, "flour").with_name(name).write_bytes(b"edited")
    with pytest.raises(UserError, match="is damaged or was edited"):
        load_recipes(tmp_path)
