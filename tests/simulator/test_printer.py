"""The demo's printer, against a station that answers as a real one."""

from edge_app.label.job import Job
from edge_app.simulator.printer import Printer
from tests.touchscreen.office import Office


def test_it_pauses_for_a_test_and_keeps_its_data_over_a_restart(tmp_path):
    office, first, second = Office(tmp_path), Job(recipe="case_en"), Job(recipe="carton_zh")
    with office.parts:
        office.status = office.status.model_copy(update={"job": first})
        printer = Printer(tmp_path, tmp_path, 1, None)
        printer.pause(True)
        assert printer.next_parcel() is None
        printer.ask_for("no_label")
        assert printer.next_parcel().is_bad

        office.status = office.status.model_copy(update={"job": second})
        restarted = Printer(tmp_path, tmp_path, 1, None)
        assert restarted.next_parcel() is not None
        assert restarted.loaded == first
