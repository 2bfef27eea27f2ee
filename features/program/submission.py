"""What an extractor may see. Labels and hidden tests have no field here, so no feature can read them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from misstep.features.program.comparison import comparison_named
from misstep.features.program.errors import InputError
from misstep.features.program.lexer import with_line_feeds
from misstep.features.program.program import Program, parse
from misstep.features.program.several_files import is_module_path

Files = tuple[tuple[str, str], ...]
"""Each file's name and its text."""
_OUR_FILES = ("prog.py", ".stdin")


def _require(instance: object, kind: type, *names: str) -> None:
    """A None from a database would otherwise only blank some features, and the program would seem correct."""
    for name in names:
        if not isinstance(value := getattr(instance, name), kind):
            raise TypeError(f"{type(instance).__name__}.{name} must be {kind.__name__}, not {type(value).__name__}.")


def checked_files(files: Files | Mapping[str, str]) -> Files:
    pairs = tuple(sorted(dict(files).items()))
    for name, text in pairs:
        if not isinstance(name, str) or not isinstance(text, str):
            raise TypeError("files must map each file's name to its text.")
        path = PurePosixPath(name)
        if str(path) != name or not path.parts or path.is_absolute() or ".." in path.parts or "\0" in name:
            raise InputError(f"The file {name!r} is not within the working folder; give a name such as data/marks.csv.")
        if name in _OUR_FILES:
            raise InputError(f"The name {name} is kept for the program itself; call the file something else.")
    return pairs


@dataclass(frozen=True)
class Case:
    """One input for a program, and the output expected.

    Parameters
    ----------
    stdin : str
        The text that the program reads.
    call : str
        Code that runs after the program, such as a call of its function.
    expected : str
        What a correct program prints.
    files : mapping of str to str
        Names and texts of files that are laid in the working folder. They are kept as sorted pairs.
    args : sequence of str
        The program's arguments, which it finds in `sys.argv[1:]`.
    writes : mapping of str to str
        Names and texts of the files that a correct program writes. If empty, they are those that the reference writes.

    Examples
    --------
    >>> Case(call="print(double(4))", expected="8")
    Case(stdin='', call='print(double(4))', expected='8', files=(), args=(), writes=())
    >>> Case(expected="3", files={"marks.txt": "1 2"}).files
    (('marks.txt', '1 2'),)
    """

    stdin: str = ""
    call: str = ""
    expected: str = ""
    files: Files = ()
    args: tuple[str, ...] = ()
    writes: Files = ()

    def __post_init__(self) -> None:
        _require(self, str, "stdin", "call", "expected")
        if self.args != ():
            if isinstance(self.args, str) or not all(isinstance(one, str) for one in self.args):
                raise TypeError("Case.args must be a list of texts, one for each argument.")
            object.__setattr__(self, "args", tuple(self.args))
        if self.files != ():
            object.__setattr__(self, "files", checked_files(self.files))
        if self.writes != ():
            object.__setattr__(self, "writes", checked_files(self.writes))


@dataclass(frozen=True)
class Exercise:
    """The task as its author set it. Any part may be empty.

    Parameters
    ----------
    statement : str
        The task's text, which is searched for examples.
    reference : str
        A correct program.
    starter : str
        The code that students were given.
    prelude : str
        Code that runs before the program.
    examples : iterable of Case
        The tests that students can see. Never give hidden tests here.
    files : mapping of str to str
        Names and texts of files that every run finds in its working folder.
    compare : str
        How the course grades output: "exact", "echo", "no-prompts", "tokens", "values", "contains", "near" or "regex".
        If empty, it is inferred from the reference and the examples as far as they show it.
    modules : iterable of str
        The files that students are to write beside the one that is run, such as "cart.py". Tests may import them.

    Examples
    --------
    >>> double = Exercise(reference="print(2 * int(input()))", examples=[Case("4", expected="8")], compare="tokens")
    >>> len(double.examples), double.compare
    (1, 'tokens')
    """

    statement: str = ""
    reference: str = ""
    starter: str = ""
    prelude: str = ""
    examples: tuple[Case, ...] = ()
    files: Files = ()
    compare: str = ""
    modules: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        texts = ("statement", "reference", "starter", "prelude")
        _require(self, str, *texts, "compare")
        object.__setattr__(self, "files", checked_files(self.files))
        object.__setattr__(self, "compare", self.compare and comparison_named(self.compare).value)
        for name in texts:  # made-up inputs follow from these, and must not depend on how a file was saved
            object.__setattr__(self, name, with_line_feeds(getattr(self, name)))
        object.__setattr__(self, "examples", tuple(self.examples))
        object.__setattr__(self, "modules", tuple(self.modules))
        if odd := [name for name in self.modules if not is_module_path(name) or name in _OUR_FILES]:
            raise InputError(f"The module {odd[0]!r} cannot be imported; give a name such as cart.py.")
        if not all(isinstance(example, Case) for example in self.examples):
            raise TypeError("Exercise.examples must hold only Case objects.")


@dataclass(frozen=True)
class Submission:
    """A student's program and its exercise.

    Parameters
    ----------
    code : str
        The program, as the student wrote it. Of several files, each stands under a line such as
        `# %% submitted file cart.py`, and the last is the one that is run.
    exercise : Exercise
        What it was meant to do.
    judge_output : str
        What the judge said of it. Only `judged` evidence reads this.
    student : str
        Any id. It serves only to keep a student's own work out of comparisons.

    Examples
    --------
    >>> Submission("print(1").program.failure.exception
    'SyntaxError'
    """

    code: str
    exercise: Exercise = Exercise()
    judge_output: str = ""
    student: str = ""

    def __post_init__(self) -> None:
        _require(self, str, "code", "judge_output", "student")
        _require(self, Exercise, "exercise")
        object.__setattr__(self, "code", self.code.removeprefix("\ufeff"))  # as Python reads a file that starts so

    @property
    def program(self) -> Program:
        return parse(self.code)


def comparable_output(text: str) -> str:
    """Output as a judge compares it: without trailing white space on any line, or trailing blank lines."""
    return "\n".join(line.rstrip() for line in text.rstrip().split("\n"))
