"""What the other types are built from."""

from typing import Annotated, Any, NamedTuple

from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

NAME_PATTERN = r"^\w[\w-]{0,63}$"
Name = Annotated[str, Field(pattern=NAME_PATTERN)]
View = str | None
"""A camera's name, or None for the only camera."""

Image = NDArray[Any]
"""8-bit pixels: height x width x 3 in BGR order, or height x width when grey."""

Point = tuple[float, float]
Corners = tuple[Point, Point, Point, Point]
"""Frame pixels, clockwise from the corner that is top left when the print is upright."""


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def unless(usual: Any) -> Any:
    """A field that is stored only if it is unusual, so that most records do not grow by it."""
    return Field(default=usual, exclude_if=lambda value: value == usual)


class Box(NamedTuple):
    """An upright rectangle in pixels, y pointing down."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def corners(self) -> Corners:
        left, top, right, bottom = self
        return (left, top), (right, top), (right, bottom), (left, bottom)

    def grown(self, x: float, y: float) -> "Box":
        return Box(self.left - x, self.top - y, self.right + x, self.bottom + y)

    def moved(self, x: float, y: float) -> "Box":
        return Box(self.left + x, self.top + y, self.right + x, self.bottom + y)

    def scaled(self, factor: float) -> "Box":
        return Box(*(side * factor for side in self))

    def rounded(self) -> "Box":
        return Box(*(round(side, 1) for side in self))

    def overlap_x(self, other: "Box") -> float:
        """The width that the two share; negative when they are that far apart."""
        return min(self.right, other.right) - max(self.left, other.left)

    def overlap_y(self, other: "Box") -> float:
        return min(self.bottom, other.bottom) - max(self.top, other.top)

    def meets(self, other: "Box") -> bool:
        return min(self.overlap_x(other), self.overlap_y(other)) > 0

    def within(self, other: "Box") -> "Box":
        """The part of this box that lies in the other."""
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def contains(self, point: Point) -> bool:
        return self.left <= point[0] <= self.right and self.top <= point[1] <= self.bottom
