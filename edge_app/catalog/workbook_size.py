"""Refusing a workbook that is far larger than its file, before openpyxl holds it in memory."""

import io
import zipfile
from xml.parsers import expat

from edge_app.errors import UserError

_MOST_UNPACKED_BYTES = 500_000_000
# Excel's own limits, so that no workbook that it saved is refused.
_MOST_ROWS, _MOST_CELLS_A_ROW, _MOST_STYLES = 1_048_576, 16_384, 65_536
_STYLES = ("xf", "font", "fill", "border", "cellStyle", "dxf", "numFmt")


def check_size(name: str, data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > _MOST_UNPACKED_BYTES:
            raise UserError(f"{name} unpacks to more than 500 MB; save it as CSV")
        for part in (each for each in archive.namelist() if each.endswith(".xml")):
            parser = expat.ParserCreate()
            parser.StartElementHandler = _Tally(name).count
            with archive.open(part) as file:
                parser.ParseFile(file)


class _Tally:
    def __init__(self, name: str) -> None:
        self._name, self._row, self._cells = name, 0, 0
        self._styles = dict.fromkeys(_STYLES, 0)

    def count(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "c" and self._row:
            self._cells += 1
            if self._cells > _MOST_CELLS_A_ROW:
                raise UserError(f"{self._name} has more columns than Excel allows; save it as CSV")
        elif tag == "row":
            self._row, self._cells = int(float(attributes.get("r", self._row + 1))), 0
            if self._row > _MOST_ROWS:
                raise UserError(f"{self._name} has more rows than Excel allows; save it as CSV")
        elif tag in self._styles:
            self._styles[tag] += 1
            # A cell's format and a named style are both an xf.
            if self._styles[tag] > 2 * _MOST_STYLES:
                raise UserError(f"{self._name} has more styles than Excel allows; save it as CSV")
