"""Libraries that take far longer to import than a program takes to run. A server imports them once, before any program.

Each run is still a new fork of that server, so no program sees what another has done to a library. Such a server is
slower to fork, and must hold nothing that the program has not imported, or `import PIL` would be enough for
`PIL.Image`. So each set of modules has its own.
"""

import re
from collections.abc import Iterable

# The parts of these are modules that must be imported by name, as in `from scipy import stats`.
_PACKAGES_OF_MODULES = ("PIL", "matplotlib", "scipy", "sklearn", "statsmodels")
_SLOW = (*_PACKAGES_OF_MODULES, "networkx", "nltk", "numpy", "openpyxl", "pandas", "pylab", "seaborn", "sympy")
_NAMES_ONE = re.compile("|".join(_SLOW))
_IMPORT = re.compile(r"^[ \t]*(?:from +([\w.]+) +)?import +\(?([\w., ]*)", re.MULTILINE)
_PUBLIC_MODULE = re.compile(r"[A-Za-z]\w*(?:\.(?!conftest|setup|test)[A-Za-z]\w*)?")


def slow_imports(sources: Iterable[str]) -> tuple[str, ...]:
    r"""The modules of those libraries that any of this code imports.

    >>> slow_imports(["import math, numpy as np", "from scipy import stats\nfrom pandas import read_csv"])
    ('numpy', 'pandas', 'scipy', 'scipy.stats')
    """
    modules: set[str] = set()
    for origin, listed in (found for code in sources if _NAMES_ONE.search(code) for found in _IMPORT.findall(code)):
        names = [name.split()[0] for name in listed.split(",") if name.strip()]
        inner = [f"{origin}.{name}" for name in names] if origin in _PACKAGES_OF_MODULES else []
        modules.update([origin, *inner] if origin else names)
    public = (found[0] for name in modules if (found := _PUBLIC_MODULE.match(name)))
    return tuple(sorted({name for name in public if name.partition(".")[0] in _SLOW}))
