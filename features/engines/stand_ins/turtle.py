"""`turtle` with no screen. It runs in the sandbox, has the real module's names, and keeps track of where a turtle is.

Two right programs may draw one figure in another order, from another corner, or mirrored. So a drawing is described by
what those leave alone: the length of its lines, and how far they lie from their centre. Colours and text are not kept.
"""

# ruff: noqa: SIM905

import math
import os
from collections.abc import Callable
from typing import Any

_FILE = "turtle drawing"
_SIDES_OF_A_CIRCLE = 360
_WITH_NO_EFFECT = """begin_fill begin_poly clearstamp clearstamps color dot end_fill end_poly fillcolor filling
get_poly get_shapepoly hideturtle ht isvisible onclick ondrag onrelease pen pencolor pensize resizemode settiltangle
setundobuffer shape shapesize shapetransform shearfactor showturtle speed st stamp tilt tiltangle turtlesize undo
undobufferentries width write clear""".split()
_OF_THE_SCREEN = """addshape bgcolor bgpic bye clearscreen colormode delay done exitonclick getshapes listen mainloop
mode onkey onkeypress onkeyrelease onscreenclick ontimer register_shape resetscreen screensize setup
setworldcoordinates title tracer update""".split()
_SYNONYMS = {
    "forward": "fd", "backward": "back bk", "left": "lt", "right": "rt", "goto": "setpos setposition",
    "setheading": "seth", "penup": "pu up", "pendown": "pd down", "position": "pos", "getturtle": "getpen",
}  # fmt: skip
_ANSWERS = {"color": ("black", "black"), "pencolor": "black", "fillcolor": "black", "pensize": 1, "width": 1}
_ANSWERS |= {"speed": 3, "isvisible": True, "screensize": (400, 300), "colormode": 1.0, "shape": "classic"}


class TclError(Exception):
    """Raised, under the name of Tk's own, for what only a screen could do."""


class Terminator(Exception): ...


class TurtleGraphicsError(Exception): ...


class Vec2D(tuple[float, float]):
    def __new__(cls, x: float, y: float) -> "Vec2D":
        return tuple.__new__(cls, (x, y))

    def __add__(self, other: Any) -> "Vec2D":
        return Vec2D(self[0] + other[0], self[1] + other[1])

    def __sub__(self, other: Any) -> "Vec2D":
        return Vec2D(self[0] - other[0], self[1] - other[1])

    def __mul__(self, factor: Any) -> "Vec2D":
        return Vec2D(self[0] * factor, self[1] * factor)

    __rmul__ = __mul__

    def __abs__(self) -> float:
        return math.hypot(*self)

    def __repr__(self) -> str:
        return f"({self[0]:.2f},{self[1]:.2f})"


class _Drawing:
    """The sums from which the length and the spread follow. A line that is drawn twice counts once."""

    def __init__(self) -> None:
        self._lines: set[frozenset[tuple[float, float]]] = set()
        self._length, self._moment, self._squares = 0.0, 0j, 0.0
        self._file = os.open(_FILE, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
        self._describe("no lines")

    def add(self, start: complex, end: complex) -> None:
        ends = frozenset((round(point.real, 3), round(point.imag, 3)) for point in (start, end))
        if len(ends) == 2 and ends not in self._lines:
            self._lines.add(ends)
            length, middle = abs(end - start), (start + end) / 2
            self._length += length
            self._moment += length * middle
            self._squares += length * (abs(middle) ** 2 + length**2 / 12)
            spread = math.sqrt(max(self._squares / self._length - abs(self._moment / self._length) ** 2, 0))
            self._describe(f"lines {self._length + 0.001:.0f} long in all, about {spread + 0.001:.0f} from the centre")

    def _describe(self, text: str) -> None:
        os.lseek(self._file, 0, os.SEEK_SET)
        os.write(self._file, text.ljust(100).encode())


class TurtleScreen:
    def window_width(self) -> int:
        return 960

    def window_height(self) -> int:
        return 810

    def textinput(self, title: str, prompt: str) -> str:
        return input()

    def numinput(self, title: str, prompt: str, *limits: float, **named_limits: float) -> float:
        return float(input())

    def turtles(self) -> list["Turtle"]:
        return list(_turtles)

    def getcanvas(self) -> None:
        raise TclError


class Turtle:
    def __init__(self, shape: object = "classic", undobuffersize: int = 1000, visible: bool = True) -> None:
        self.screen = _screen
        self._at, self._degrees, self._degrees_in_a_unit, self._is_down = 0j, 0.0, 1.0, True
        _turtles.append(self)

    def forward(self, distance: float) -> None:
        angle = math.radians(self._degrees)
        self._move(self._at + complex(math.cos(angle), math.sin(angle)) * distance)

    def backward(self, distance: float) -> None:
        self.forward(-distance)

    def left(self, angle: float) -> None:
        self._degrees += angle * self._degrees_in_a_unit

    def right(self, angle: float) -> None:
        self.left(-angle)

    def goto(self, x: Any, y: float | None = None) -> None:
        self._move(_point(x, y))

    def teleport(self, x: float | None = None, y: float | None = None, *, fill_gap: bool = False) -> None:
        self._at = _point(self.xcor() if x is None else x, self.ycor() if y is None else y)

    def setx(self, x: float) -> None:
        self._move(_point(x, self.ycor()))

    def sety(self, y: float) -> None:
        self._move(_point(self.xcor(), y))

    def setheading(self, to_angle: float) -> None:
        self._degrees = to_angle * self._degrees_in_a_unit

    def home(self) -> None:
        self._move(0j)
        self._degrees = 0

    def reset(self) -> None:
        self._at, self._degrees, self._is_down = 0j, 0, True

    def circle(self, radius: float, extent: float | None = None, steps: int | None = None) -> None:
        degrees = 360 if extent is None else extent * self._degrees_in_a_unit
        steps = steps or max(round(_SIDES_OF_A_CIRCLE * abs(degrees) / 360), 1)
        half_turn = math.copysign(1, radius) * degrees / steps / 2
        for _ in range(steps):
            self._degrees += half_turn
            Turtle.forward(self, 2 * abs(radius) * math.sin(math.radians(degrees / steps / 2)))
            self._degrees += half_turn

    def penup(self) -> None:
        self._is_down = False

    def pendown(self) -> None:
        self._is_down = True

    def isdown(self) -> bool:
        return self._is_down

    def position(self) -> Vec2D:
        return Vec2D(self.xcor(), self.ycor())

    def xcor(self) -> float:
        return self._at.real

    def ycor(self) -> float:
        return self._at.imag

    def heading(self) -> float:
        return round(self._degrees, 10) % 360 / self._degrees_in_a_unit

    def distance(self, x: Any, y: float | None = None) -> float:
        return abs(_point(x, y) - self._at)

    def towards(self, x: Any, y: float | None = None) -> float:
        way = _point(x, y) - self._at
        return round(math.degrees(math.atan2(way.imag, way.real)), 10) % 360 / self._degrees_in_a_unit

    def degrees(self, fullcircle: float = 360.0) -> None:
        self._degrees_in_a_unit = 360 / fullcircle

    def radians(self) -> None:
        self.degrees(math.tau)

    def clone(self) -> "Turtle":
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def getturtle(self) -> "Turtle":
        return self

    def getscreen(self) -> TurtleScreen:
        return _screen

    def _move(self, to: complex) -> None:
        if self._is_down:
            _drawing.add(self._at, to)
        self._at = to


def Shape(*values: object) -> None:
    raise TclError


def Screen() -> TurtleScreen:
    return _screen


def _point(x: Any, y: float | None) -> complex:
    across, up = (x.position() if isinstance(x, Turtle) else x) if y is None else (x, y)
    return complex(across + 0.0, up + 0.0)


def _doing_nothing(name: str) -> Callable[..., object]:
    return lambda self, *values, **named_values: None if values or named_values else _ANSWERS.get(name)


for _name in _WITH_NO_EFFECT:
    setattr(Turtle, _name, _doing_nothing(_name))
for _name in (*_OF_THE_SCREEN, "clear", "onclick", "reset"):
    setattr(TurtleScreen, _name, _doing_nothing(_name))
for _name, _others in _SYNONYMS.items():
    for _other in _others.split():
        setattr(Turtle, _other, getattr(Turtle, _name))

ScrolledCanvas = Shape
Pen = RawPen = RawTurtle = Turtle
_turtles: list[Turtle] = []
_drawing, _screen = _Drawing(), TurtleScreen()
# The module's functions are the methods of the screen, and of one turtle that is always there.
_functions = {name: getattr(one, name) for one in (_screen, Turtle()) for name in dir(type(one)) if name[0] != "_"}
globals().update(_functions)
__all__ = ["Pen", "RawPen", "RawTurtle", "Screen", "Terminator", "Turtle", "TurtleScreen", "Vec2D"]
__all__ += _functions
