"""Code written for another version of Python."""

from misstep.features.causes.catalogue.cause import Cause, CauseExample

CAUSES = (
    Cause(
        "removed-module",
        "Python versions",
        "imports what current Python lacks: {name}",
        CauseExample("import cPickle"),
    ),
    Cause(
        "python-2-builtin",
        "Python versions",
        "uses a builtin that Python 3 lacks: {name}",
        CauseExample("x = reduce(f, items)"),
    ),
    Cause(
        "removed-member",
        "Python versions",
        "uses something that has been removed: {name}",
        CauseExample("import os\nprint(os.getcwdu())"),
    ),
    Cause(
        "removed-method",
        "Python versions",
        "calls a method that has been removed: {name}",
        CauseExample("ages = {}\nprint(ages.has_key('ann'))"),
    ),
    Cause(
        "cmp-argument",
        "Python versions",
        "sorts with a comparison function, as Python 2 did: pass `key=`",
        CauseExample("names.sort(cmp=compare)"),
    ),
    Cause(
        "python-2-text",
        "Python versions",
        "treats text and bytes as Python 2 did: only bytes decode, and only to text",
        CauseExample("x = raw.encode('hex')"),
    ),
    Cause(
        "universal-newlines-mode",
        "Python versions",
        "opens a file in mode `U`, which Python 3.11 removed: drop the `U`",
        CauseExample("f = open(p, 'rU')"),
    ),
    Cause(
        "print-chevron",
        "Python versions",
        "redirects `print` as Python 2 did: write print(..., file=stream)",
        CauseExample("print >>sys.stderr, 'failed'"),
    ),
    Cause(
        "lazy-result-as-list",
        "Python versions",
        "uses a view or an iterator as a list, as Python 2 allowed: wrap it in list()",
        CauseExample("first = d.keys()[1]"),
    ),
    Cause(
        "python-2-hook",
        "Python versions",
        "defines a hook that Python 3 ignores: {name}",
        CauseExample("class A:\n    def __nonzero__(self):\n        return False"),
    ),
    Cause(
        "exception-message",
        "Python versions",
        "reads an exception's `message`, which Python 3 removed: use str()",
        CauseExample("try:\n    f()\nexcept ValueError as e:\n    print(e.message)"),
    ),
    Cause(
        "version-as-text",
        "Python versions",
        "reads the version as text, which fails from 3.10 on: use sys.version_info",
        CauseExample("v = sys.version[:3]"),
    ),
    Cause(
        "deprecated-call",
        "Python versions",
        "calls `{name}`, which is due to be removed: pass a time zone instead",
        CauseExample("import datetime\nnow = datetime.datetime.utcnow()"),
    ),
    Cause(
        "except-comma",
        "Python versions",
        "names the exception after a comma, as Python 2 did: write `except Error as name`",
        CauseExample("try:\n    f()\nexcept ValueError, error:\n    pass"),
    ),
    Cause(
        "raise-comma",
        "Python versions",
        "passes the message after a comma, as Python 2 did: write `raise Error(message)`",
        CauseExample("raise ValueError, 'no'"),
    ),
    Cause(
        "backticks",
        "Python versions",
        "uses Python 2's backticks: write repr(...)",
        CauseExample("text = `n`"),
    ),
    Cause(
        "long-suffix",
        "Python versions",
        "ends a number with Python 2's `L`: remove it",
        CauseExample("n = 10L"),
    ),
    Cause(
        "ur-prefix",
        "Python versions",
        "uses Python 2's `ur` prefix: write `r`",
        CauseExample("text = ur'a'"),
    ),
    Cause(
        "tuple-parameter",
        "Python versions",
        "unpacks a tuple among the parameters, as Python 2 allowed: unpack it in the body",
        CauseExample("def f((a, b)):\n    return a"),
    ),
    Cause(
        "keyword-as-name",
        "Python versions",
        "uses `async` or `await` as a name, which Python 3.7 reserved: rename it",
        CauseExample("async = True"),
    ),
)
