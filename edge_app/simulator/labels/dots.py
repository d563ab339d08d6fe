"""The characters of an ink-jet coder, five dots wide.

Each is written as its rows from the top. A row is a digit in base 32 whose highest bit is the left
dot. An eighth row lies below the baseline.
"""

import numpy as np

from edge_app.label.base import Image

SEVEN_ROWS = {
    "0": "ehhhhhe", "1": "4c4444e", "2": "eh1248v", "3": "eh161he",
    "4": "26aiv22", "5": "vgu11he", "6": "68guhhe", "7": "v124888",
    "8": "ehhehhe", "9": "ehhf12c", "A": "ehhvhhh", "B": "uhhuhhu",
    "C": "ehggghe", "D": "sihhhis", "E": "vgguggv", "F": "vgguggg",
    "G": "ehgnhhf", "H": "hhhvhhh", "I": "e44444e", "J": "72222ic",
    "K": "hikokih", "L": "ggggggv", "M": "hrllhhh", "N": "hhpljhh",
    "O": "ehhhhhe", "P": "uhhuggg", "Q": "ehhhlid", "R": "uhhukih",
    "S": "ehge1he", "T": "v444444", "U": "hhhhhhe", "V": "hhhhha4",
    "W": "hhhllla", "X": "hha4ahh", "Y": "hha4444", "Z": "v1248gv",
    ".": "00000cc", ",": "0000cc48", ":": "0cc0cc0", "-": "000e000",
    "/": "01248g0", "(": "2488842", ")": "8422248", "%": "op248j3",
    " ": "0000000",
}  # fmt: skip
FIVE_ROWS = {
    "0": "ejlpe", "1": "4c44e", "2": "u1egv", "3": "u1e1u", "4": "iiv22", "5": "vgu1u",
    "6": "eguhe", "7": "v1244", "8": "ehehe", "9": "ehf1e", "A": "ehvhh", "B": "uhuhu",
    "C": "fgggf", "D": "uhhhu", "E": "vgugv", "F": "vgugg", "G": "fgjhf", "H": "hhvhh",
    "I": "e444e", "J": "111he", "K": "hisih", "L": "ggggv", "M": "hrlhh", "N": "hpljh",
    "O": "ehhhe", "P": "uhugg", "Q": "ehlid", "R": "uhuih", "S": "fge1u", "T": "v4444",
    "U": "hhhhe", "V": "hhha4", "W": "hhlrh", "X": "ha4ah", "Y": "ha444", "Z": "v248v",
    ".": "00004", ",": "00048", ":": "04040", "-": "00e00", "/": "1248g", " ": "00000",
}  # fmt: skip


def dot_pattern(rows: str) -> Image:
    bits = np.array([[int(row, 32)] for row in rows], np.uint8)
    return np.unpackbits(bits, axis=1)[:, 3:]
