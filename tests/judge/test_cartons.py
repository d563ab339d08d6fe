"""A carton passes exactly when each view has its labels, all sound, with the same values."""

from random import Random

from edge_app.judge.carton_jobs import job_of, job_of_label
from edge_app.judge.cartons import judge_carton
from edge_app.label.base import Box
from edge_app.label.inspection import Inspection, SerialNumber
from edge_app.label.job import Job
from edge_app.label.reading import FieldReading, Reading
from edge_app.label.reasons import Code, Reason
from edge_app.label.recipe import Recipe

NET = {"format": {"type": "decimal", "examples": ["9.50"]}, "box": [0, 0, 9, 9]}
RECIPES = {
    "side": Recipe.model_validate({"name": "side", "fields": {"net": NET}}),
    "top": Recipe.model_validate({"name": "top", "fields": {"net": NET, "tare": NET}}),
}


def seen(name, net, serial, place, is_sound=True):
    corners = Box(0, 0, 90, 90).moved(100 * place, 0).corners
    return Inspection(
        reading=Reading(label_type=name, corners=corners, fields={"net": FieldReading(value=net)}),
        reasons=() if is_sound else (Reason(code=Code.FADED, message="Faint"),),
        serials=(SerialNumber(source="(21)", scope="(21)", value=str(serial), sequence=""),),
    )


def test_a_value_of_the_job_is_due_only_on_the_labels_that_have_it():
    asked = Job(expected={"tare": "1.5", "net": "9.5"}, views={"a": "side, top"})
    recipes = [*RECIPES.values()]
    jobs = {name: job_of_label(job_of(recipes, asked), name, recipes) for name in RECIPES}
    assert (jobs["side"].expected.keys(), jobs["top"].expected.keys()) == ({"net"}, {"net", "tare"})


def test_any_one_fault_rejects_and_nothing_else_does():
    random = Random(0)
    for _ in range(300):
        choices = (["side"], ["top"], ["side", "top"])
        views = {view: random.choice(choices) for view in "abcd"[: random.randint(2, 4)]}
        count = random.randint(1, 3)
        job = job_of([*RECIPES.values()], Job(views=views, count=count))
        packs = [(random.choice(("9.5", "9.6")), serial) for serial in range(count)]
        labels = {
            view: [
                [name, net + "0" * random.randint(0, 1), serial, place]
                for name in names
                for place, (net, serial) in enumerate(random.sample(packs, count))
            ]
            for view, names in views.items()
        }

        def verdict(labels=labels, job=job):
            judged = {view: [seen(*each) for each in own] for view, own in labels.items()}
            return judge_carton(judged, job, RECIPES).verdict

        assert verdict() == "pass"
        own = labels[view := random.choice([*views])]
        one = random.choice(own)
        match random.randrange(7):
            case 0:
                own.remove(one)
            case 1:
                own.append([*one[:2], 99, 9])
            case 2:
                one[1] = "9.7"
            case 3:
                one[2] = 99
            case 4:
                one.append(False)
            case 5:
                one[0] = {"side": "top", "top": "side"}[one[0]]
            case 6:
                del labels[view]
        assert verdict() == "reject"
