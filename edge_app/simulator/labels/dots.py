"""The 5x7 characters of an ink-jet coder."""

import numpy as np

from edge_app.label.base import Image

ROWS = 7
# Five columns a character, left to right; the lowest bit is the top dot.
_COLUMNS = {
    "0": "3e4141413e", "1": "00427f4000", "2": "4261514946", "3": "2241494936",
    "4": "1814127f10", "5": "2745454539", "6": "3c4a494930", "7": "0171090503",
    "8": "3649494936", "9": "064949291e", "A": "7e0909097e", "B": "7f49494936",
    "C": "3e41414122", "D": "7f4141221c", "E": "7f49494941", "F": "7f09090901",
    "G": "3e4149497a", "H": "7f0808087f", "I": "00417f4100", "J": "2040413f01",
    "K": "7f08142241", "L": "7f40404040", "M": "7f020c027f", "N": "7f0408107f",
    "O": "3e4141413e", "P": "7f09090906", "Q": "3e4151215e", "R": "7f09192946",
    "S": "2649494932", "T": "01017f0101", "U": "3f4040403f", "V": "1f2040201f",
    "W": "3f4038403f", "X": "6314081463", "Y": "0304780403", "Z": "6151494543",
    ".": "0060600000", ",": "00b0700000", ":": "0036360000", "-": "0008080800",
    "/": "2010080402", "(": "001c224100", ")": "0041221c00", "%": "2313086462",
    " ": "0000000000",
}  # fmt: skip


def dot_pattern(character: str) -> Image | None:
    """Eight rows by five columns, the last row below the baseline. None if there is none."""
    columns = _COLUMNS.get(character.upper())
    if columns is None:
        return None
    packed = np.frombuffer(bytes.fromhex(columns), np.uint8)
    return np.unpackbits(packed[None], axis=0, bitorder="little")
