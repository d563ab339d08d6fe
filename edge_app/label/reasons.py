"""Why a carton is rejected. The codes are stored and exported, so they never change."""

from enum import Enum
from typing import Literal

from edge_app.label.base import Box, Corners, View, unless
from edge_app.label.wording import Worded
from edge_app.messages.message import Message, verbatim

Kind = Literal["unreadable", "wrong", "not_inspected"]


class Code(str, Enum):
    # The label, or a part of it, could not be read with certainty.
    BAD_IMAGE = "bad_image"
    NO_LABEL = "no_label"
    UNKNOWN_LABEL = "unknown_label"
    TWO_LABELS = "two_labels"
    MISSING_FIELD = "missing_field"
    UNREADABLE = "unreadable"
    UNCERTAIN = "uncertain"
    READINGS_DISAGREE = "readings_disagree"
    DAMAGED_PRINT = "damaged_print"
    GAP = "gap"
    CLIPPED = "clipped"
    FADED = "faded"
    COVERED = "covered"
    BARCODE_UNREADABLE = "barcode_unreadable"
    MISSING_PRINT = "missing_print"
    ADDED_PRINT = "added_print"
    BROKEN_OUTLINE = "broken_outline"
    BARCODE_QUALITY = "barcode_quality"
    BLURRED = "blurred"
    GLARE = "glare"
    # It was read, and it is wrong.
    CHANGED_PRINT = "changed_print"
    WRONG_COLOUR = "wrong_colour"
    MISPLACED = "misplaced"
    WRONG_LABEL = "wrong_label"
    CAPTION = "caption"
    FORMAT = "format"
    NUMBER_SHAPE = "number_shape"
    MISMATCH = "mismatch"
    LABELS_DISAGREE = "labels_disagree"
    UNEXPECTED_VALUE = "unexpected_value"
    BARCODE_INVALID = "barcode_invalid"
    OUT_OF_RANGE = "out_of_range"
    NOT_ALLOWED = "not_allowed"
    TARE = "tare"
    UNIT_MISMATCH = "unit_mismatch"
    WRONG_WEIGHT = "wrong_weight"
    DATE_ORDER = "date_order"
    WRONG_DATE = "wrong_date"
    WRONG_TIME = "wrong_time"
    WRONG_EXPIRY = "wrong_expiry"
    WRONG_DAY_CODE = "wrong_day_code"
    DUPLICATE_SERIAL = "duplicate_serial"
    SERIAL_GAP = "serial_gap"
    NOT_IN_CATALOG = "not_in_catalog"
    AMBIGUOUS_MATCH = "ambiguous_match"
    CATALOG_MISMATCH = "catalog_mismatch"
    # The station did not inspect it.
    NO_IMAGE = "no_image"
    OVERLOAD = "overload"
    LATE = "late"
    MISSED_TRIGGER = "missed_trigger"
    NOT_READY = "not_ready"
    BYPASSED = "bypassed"
    CLOCK_UNTRUSTED = "clock_untrusted"
    NO_WEIGHT = "no_weight"
    STATION_FAULT = "station_fault"

    @property
    def kind(self) -> Kind:
        return next(kind for kind, remedies in _REMEDIES.items() if self in remedies)

    @property
    def remedy(self) -> str:
        return _REMEDIES[self.kind][self]


_REMEDIES: dict[Kind, dict[Code, str]] = {
    "unreadable": {
        Code.BAD_IMAGE: "Check the picture file, or the camera's picture size and format.",
        Code.NO_LABEL: "Check the applicator, and that the carton faces the camera.",
        Code.UNKNOWN_LABEL: "Check the label stock and the printer's layout, or teach this label.",
        Code.TWO_LABELS: "Remove the extra label, or leave more room between cartons.",
        Code.MISSING_FIELD: "Check that the printer is sent this value, then relabel.",
        Code.UNREADABLE: "Look at the print. If it is sound, clean the lens and check the focus.",
        Code.UNCERTAIN: "Check focus and glare. If the print is sound, teach with more photos.",
        Code.READINGS_DISAGREE: "Look for a broken character; check focus and motion blur.",
        Code.DAMAGED_PRINT: "Clean the print head and check the ribbon, then relabel.",
        Code.GAP: "Look for dead dots in the print head or a crease in the ribbon, then relabel.",
        Code.CLIPPED: "Align the label stock in the printer, and keep the whole label in view.",
        Code.FADED: "Change the ribbon or ink, or raise the printer's darkness.",
        Code.COVERED: "Remove what covers the label and present the carton again.",
        Code.BARCODE_UNREADABLE: "Look for streaks, creases or glare across the bars.",
        Code.MISSING_PRINT: "Check the print head, the ribbon and the printer's layout.",
        Code.ADDED_PRINT: "Look for a smear or a sticker. If the print belongs there, teach it.",
        Code.BROKEN_OUTLINE: "Look for a torn or folded label, and check the applicator.",
        Code.BARCODE_QUALITY: "Clean the print head; check the ribbon and the darkness.",
        Code.BLURRED: "Focus the lens, or shorten the exposure if the belt smears the picture.",
        Code.GLARE: "Tilt the lamp or the camera so that the reflection misses the label.",
    },
    "wrong": {
        Code.CHANGED_PRINT: "Compare the label with the order. If this print may vary, teach it.",
        Code.WRONG_COLOUR: "Check the ribbon and the label stock, and look for a stain.",
        Code.MISPLACED: "Adjust the applicator, or the guides that steer the carton.",
        Code.WRONG_LABEL: "Clear the last job's labels from the line, or change the job.",
        Code.CAPTION: "Check the printer's layout and the preprinted stock.",
        Code.FORMAT: "Correct the printer's data. If the form is new and right, teach it.",
        Code.NUMBER_SHAPE: "Look for a lost or extra digit. If it is right, add a range rule.",
        Code.MISMATCH: "Correct the printer's data so that text and barcode agree, then relabel.",
        Code.LABELS_DISAGREE: "Check that all printers have the same data and are in step.",
        Code.UNEXPECTED_VALUE: "Compare the printer's data and the job with the order.",
        Code.BARCODE_INVALID: "Correct the barcode's content or type in the printer's layout.",
        Code.OUT_OF_RANGE: "Check the carton and the scale, or the range in the recipe.",
        Code.NOT_ALLOWED: "Correct the printer's data, or add the value to the recipe.",
        Code.TARE: "Check the scale's tare, and that gross and net are not swapped.",
        Code.UNIT_MISMATCH: "Check the printer's conversion between kilograms and pounds.",
        Code.WRONG_WEIGHT: "Weigh the carton again and relabel it. If it recurs, check the scale.",
        Code.DATE_ORDER: "Correct the dates in the printer.",
        Code.WRONG_DATE: "Set the printer's date, and remove labels printed on another day.",
        Code.WRONG_TIME: "Set the printer's clock.",
        Code.WRONG_EXPIRY: "Check the shelf life and the month-end setting in the printer.",
        Code.WRONG_DAY_CODE: "Set the printer's date, and check how it numbers 29 February.",
        Code.DUPLICATE_SERIAL: "Find the first carton, check the printer's counter, and relabel.",
        Code.SERIAL_GAP: "Account for the skipped numbers, then present this carton again.",
        Code.NOT_IN_CATALOG: "Check the printer's data, or add the product to the catalog.",
        Code.AMBIGUOUS_MATCH: "Remove the surplus rows, or tie a column that tells them apart.",
        Code.CATALOG_MISMATCH: "Compare the printer's data with the catalog's row.",
    },
    "not_inspected": {
        Code.NO_IMAGE: "Check the camera's cable, power and trigger wire.",
        Code.OVERLOAD: "Slow the line or space the cartons, and present this one again.",
        Code.LATE: "Present the carton again. If it recurs, slow the belt or move the rejector.",
        Code.MISSED_TRIGGER: "Check the PLC link and the photo-eye, and present the carton again.",
        Code.NOT_READY: "Wait until the station is ready, then present the carton again.",
        Code.BYPASSED: "Check the carton by eye, and end the bypass.",
        Code.CLOCK_UNTRUSTED: "Set the station's clock, then present the carton again.",
        Code.NO_WEIGHT: "Check the scale and its link to the PLC, then present the carton again.",
        Code.STATION_FAULT: "Present the carton again. If it recurs, run labelgate doctor.",
    },
}


class Reason(Worded):
    code: Code
    field: str | None = None
    read: str | None = None
    expected: str | None = None
    corners: Corners | None = None
    """The place in the frame that it is about, if it is about one."""
    taught_box: Box | None = None
    """The same place on the recipe's reference picture."""
    score: float | None = None
    limit: float | None = None
    view: View = unless(None)
    """The camera whose picture it is about."""
    place: tuple[int, int] | None = unless(None)
    """The row and column of the pack, in a tray."""

    def of(self, view: View, place: tuple[int, int] | None = None) -> "Reason":
        """As said of the whole carton, after its view and its row and column in a tray."""
        message = self.message
        in_tray = place and Message("Row {}, column {}", *place)
        name = view and verbatim(view)
        if where := Message("{}, {}", name, in_tray) if name and in_tray else name or in_tray:
            message = Message("{}: {}", where, message)
        return self.model_copy(update={"message": message, "view": view, "place": place})
