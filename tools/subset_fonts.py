"""Rebuilds the simulator's fonts. Run it after adding a character to the wording.

    apt-get download fonts-liberation2 fonts-crosextra-carlito fonts-league-mono \
        fonts-routed-gothic fonts-noto-cjk
    for package in *.deb; do dpkg -x $package unpacked; done
    uv run --with fonttools python tools/subset_fonts.py unpacked
"""

import shutil
import string
import sys
from importlib import import_module
from pathlib import Path

FONTS = Path(__file__).parents[1] / "edge_app/simulator/labels/fonts"
SIMPLIFIED_CHINESE = 2  # Its place in Noto's collections.
SOURCES = {
    "sans": ("fonts-liberation2", "LiberationSans-Regular.ttf"),
    "bold": ("fonts-liberation2", "LiberationSans-Bold.ttf"),
    "serif": ("fonts-liberation2", "LiberationSerif-Regular.ttf"),
    "mono": ("fonts-liberation2", "LiberationMono-Regular.ttf"),
    "humanist": ("fonts-crosextra-carlito", "Carlito-Bold.ttf"),
    "condensed": ("fonts-league-mono", "LeagueMono-CondensedMedium.otf"),
    "stroke": ("fonts-routed-gothic", "routed-gothic.ttf"),
    "chinese_sans": ("fonts-noto-cjk", "NotoSansCJK-Regular.ttc"),
    "chinese_serif": ("fonts-noto-cjk", "NotoSerifCJK-Bold.ttc"),
    "chinese_wide": ("fonts-noto-cjk", "NotoSansCJK-Regular.ttc"),
}


def subset(source: Path, name: str, characters: str) -> None:
    tools = import_module("fontTools.subset")
    options = tools.Options(
        font_number=SIMPLIFIED_CHINESE, hinting=False, layout_features=[], name_IDs=[0, 13, 14]
    )
    font = tools.load_font(source, options)
    subsetter = tools.Subsetter(options)
    subsetter.populate(text=characters)
    subsetter.subset(font)
    # The licence reserves some of the original names for unchanged fonts.
    for name_id in (1, 4, 6):
        font["name"].setName(f"Labelgate-{name}", name_id, 3, 1, 0x409)
    tools.save_font(font, FONTS / f"{name}.otf", options)


def main(unpacked: Path) -> None:
    for name, (package, file) in SOURCES.items():
        words = "../freeform/vocabulary.yaml" if name == "chinese_wide" else "wording.py"
        characters = string.printable + (FONTS.parent / words).read_text(encoding="utf-8")
        subset(next(unpacked.rglob(file)), name, characters)
        shutil.copy(unpacked / "usr/share/doc" / package / "copyright", FONTS / f"{package}.txt")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
