"""Tells a slip in a module's name from a module that may well exist somewhere else.

There are too many libraries to list, and a course has modules of its own. So any name is taken for a real module's,
unless it can be shown to be a slip for one that students use.
"""

import sys
from collections.abc import Iterable

from rapidfuzz.distance import OSA

COURSE_LIBRARIES = frozenset(
    "PIL bs4 colorama cs50 cv2 flask graphics jieba matplotlib networkx nltk numpy openpyxl pandas plotly pygame "  # noqa: SIM905
    "pylab pytest requests scipy seaborn sklearn sortedcontainers statsmodels sympy tabulate tensorflow torch tqdm "
    "wordcloud yaml".split()
)
PYTHON2_MODULES = frozenset(
    """BaseHTTPServer CGIHTTPServer ConfigParser Cookie DocXMLRPCServer HTMLParser Queue ScrolledText
    SimpleHTTPServer SimpleXMLRPCServer SocketServer StringIO Tkconstants Tkinter UserDict UserList UserString
    __builtin__ _winreg anydbm cPickle cStringIO commands cookielib copy_reg dbhash dircache dumbdbm dummy_thread
    exceptions future_builtins htmlentitydefs htmllib httplib md5 mimetools popen2 rfc822 robotparser sets sgmllib
    sha thread tkColorChooser tkFileDialog tkFont tkMessageBox tkSimpleDialog ttk urllib2 urlparse whichdb
    xmlrpclib""".split()  # noqa: SIM905
)
_KNOWN = sys.stdlib_module_names | COURSE_LIBRARIES
# Only these are misspelt by a letter. Most short words are one letter from some module, as `stats` is from `stat`.
_OFTEN_IMPORTED = (
    *"collections csv datetime decimal fractions functools heapq itertools json math numpy operator pathlib random "  # noqa: SIM905
    "statistics string sys tkinter turtle unittest".split(),
    *sorted(name for name in COURSE_LIBRARIES if len(name) > 5),
)
_LETTERS_FOR_TWO_SLIPS = 10


def module_exists(name: str) -> bool:
    """Whether a course's CPython could be expected to have this top-level module."""
    return name in _KNOWN


def meant_module(name: str, course_modules: Iterable[str] = ()) -> str | None:
    """The top-level module that this name is plainly a slip for, if any.

    >>> [meant_module(name) for name in ("maths", "Random", "iterools", "otter", "ujson", "stats")]
    ['math', 'random', 'itertools', None, None, None]
    """
    course = sorted(course_modules)
    if name in _KNOWN or name in course or len(name) < 3:
        return None
    for module in (*course, *_OFTEN_IMPORTED, *sorted(_KNOWN)):
        written, right = name.lower(), module.lower()
        is_swap = len(name) > 3 and sorted(written) == sorted(right) and OSA.distance(written, right) == 1
        is_likely = module in _OFTEN_IMPORTED or module in course
        if written == right or is_swap or (is_likely and _is_slip(written, right)):
            return module
    return None


def _is_slip(written: str, module: str) -> bool:
    # A library is often named after another, with a letter in front or a digit behind: ujson, json5.
    if written[-1].isdigit() or not (written[0] == module[0] or written == module[1:]):
        return False
    return OSA.distance(written, module) <= (2 if len(written) >= _LETTERS_FOR_TWO_SLIPS else 1)
