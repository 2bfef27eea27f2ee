"""Modules, names and methods that Python 3, or a library's current release, no longer has."""

import ast
import re

from misstep.features.defects.checks import Checks
from misstep.features.defects.snippet import Snippet, cached_per_variable
from misstep.features.program.modules import PYTHON2_MODULES
from misstep.features.program.nodes import last_name, literal, method, receiver, unparsed

check = Checks()


def _words(text: str, prefix: str = "") -> frozenset[str]:
    return frozenset(f"{prefix}{word}" for word in text.split())


_RETIRED_MODULES = _words(
    """aifc asynchat asyncore audioop binhex cgi cgitb chunk crypt distutils dummy_threading formatter imghdr imp
    lib2to3 mailcap msilib nis nntplib ossaudiodev pipes smtpd sndhdr spwd sunau telnetlib tkinter.tix uu xdrlib
    xml.etree.cElementTree"""
)
_BUILTINS = _words(
    """StandardError apply basestring buffer cmp coerce execfile file intern long raw_input reduce reload unichr
    unicode xrange"""
)
_ALSO_VARIABLES = _words("buffer cmp coerce file intern apply reload")
_MEMBERS = frozenset().union(
    _words("ifilter ifilterfalse imap izip izip_longest", "itertools."),
    _words("atof atoi find join letters lower lowercase maketrans replace split strip upper uppercase", "string."),
    _words("exc_type exc_value exitfunc getcheckinterval maxint setcheckinterval setdefaultencoding", "sys."),
    _words("quote quote_plus unquote unquote_plus urlencode urlopen urlretrieve", "urllib."),
    _words("getcwdu path.walk popen2 popen3 errno", "os."),
    _words("DictType FloatType IntType ListType StringType StringTypes TupleType UnicodeType", "types."),
    _words("div isCallable", "operator."),
    _words(
        """Callable Container Generator Hashable Iterable Iterator Mapping MutableMapping MutableSequence MutableSet
        Sequence Set Sized""",
        "collections.",
    ),
    _words(
        """Inf Infinity NAN NINF NaN alltrue asfarray asscalar complex complex_ cumproduct float float_ in1d int mat
        object product recfromcsv round_ row_stack sometrue str string_ trapz unicode_""",
        "numpy.",
    ),
    _words(
        """asyncio.coroutine asyncio.Task.all_tasks asyncio.Task.current_task base64.decodestring
        base64.encodestring configparser.SafeConfigParser fractions.gcd inspect.formatargspec inspect.getargspec
        locale.format platform.dist platform.linux_distribution random.jumpahead ssl.match_hostname ssl.wrap_socket
        time.clock unittest.makeSuite"""
    ),
)
_METHODS_WITHOUT_ARGUMENTS = _words(
    "getchildren getiterator isAlive iteritems iterkeys itervalues viewitems viewkeys viewvalues xreadlines"
)
_METHODS = _words(
    """assertDictContainsSubset assertEquals assertItemsEqual assertNotEquals assertAlmostEquals assertRaisesRegexp
    assertRegexpMatches assert_ failIf failIfEqual failUnless failUnlessEqual failUnlessRaises has_key readfp"""
)
_ATTRIBUTES = _words("func_code func_defaults func_globals func_name im_class im_func im_self")
_HOOKS = {
    "__cmp__": "__lt__", "__div__": "__truediv__", "__getslice__": "__getitem__", "__nonzero__": "__bool__",
    "__unicode__": "__str__",
}  # fmt: skip
_SUCCESSORS = {
    **_HOOKS, "__metaclass__": "metaclass=", "basestring": "str", "file": "open", "long": "int", "raw_input": "input",
    "reduce": "functools.reduce", "reload": "importlib.reload", "unichr": "chr", "unicode": "str", "xrange": "range",
    "assertEquals": "assertEqual", "has_key": "in", "isAlive": "is_alive", "iteritems": "items", "iterkeys": "keys",
    "itervalues": "values", "next": "__next__", "ConfigParser": "configparser", "Queue": "queue", "StringIO": "io",
    "Tkinter": "tkinter", "cPickle": "pickle", "cStringIO": "io", "commands": "subprocess", "distutils": "setuptools",
    "httplib": "http.client", "imp": "importlib", "md5": "hashlib", "urllib2": "urllib.request",
    "urlparse": "urllib.parse", "itertools.imap": "map", "itertools.izip": "zip", "sys.maxint": "sys.maxsize",
    "time.clock": "time.perf_counter", "urllib.urlopen": "urllib.request.urlopen",
    **{name: name.replace(".", ".abc.") for name in _MEMBERS if name.startswith("collections.")},
}  # fmt: skip
_FALLBACK = re.compile("(Import|ModuleNotFound|Name|Attribute)Error|version|py[23]|hasattr", re.IGNORECASE)


def _replacement_advice(name: str) -> str:
    return f"replace `{name}` with `{_SUCCESSORS[name]}`" if name in _SUCCESSORS else f"replace `{name}`"


def _has_fallback(snippet: Snippet, node: ast.AST) -> bool:
    """Whether the code tries another spelling, or asks for the version first."""
    return snippet.nearest(node, _offers_fallback) is not None


def _offers_fallback(snippet: Snippet, node: ast.AST) -> object:
    if isinstance(node, ast.Try):
        return any(_FALLBACK.search(unparsed(handler.type)) for handler in node.handlers if handler.type)
    return isinstance(node, ast.If | ast.IfExp) and _FALLBACK.search(unparsed(node.test))


@check((ast.Import, ast.ImportFrom), "removed-module")
def _removed_module(snippet: Snippet, node: ast.Import | ast.ImportFrom) -> object:
    package = f"{'.' * node.level}{node.module or ''}." if isinstance(node, ast.ImportFrom) else ""
    for alias in node.names:
        name = f"{package}{alias.name}"
        for part in (name, name.partition(".")[0], name.rpartition(".")[0]):
            if part in PYTHON2_MODULES or part in _RETIRED_MODULES or part in _MEMBERS:
                return not _has_fallback(snippet, node) and _replacement_advice(part)
    return False


@check(ast.Name, "python-2-builtin")
def _python_2_builtin(snippet: Snippet, node: ast.Name) -> object:
    if node.id not in _BUILTINS or node.id in snippet.bound:
        return False
    is_called = getattr(snippet.parent[node], "func", None) is node
    return (
        (is_called or node.id not in _ALSO_VARIABLES)
        and not _has_fallback(snippet, node)
        and _replacement_advice(node.id)
    )


@check(ast.Attribute, "removed-member")
def _removed_member(snippet: Snippet, node: ast.Attribute) -> object:
    name = snippet.name(node)
    if snippet.root(node) == "string" and "string" not in snippet.imports:  # more likely a variable
        return False
    is_removed = name in _MEMBERS or name.startswith("urllib2.") or node.attr in _ATTRIBUTES
    return is_removed and not _has_fallback(snippet, node) and _replacement_advice(name or node.attr)


@check(ast.Call, "removed-method")
def _removed_method(snippet: Snippet, call: ast.Call) -> object:
    name = method(call)
    is_removed = name in _METHODS or (name in _METHODS_WITHOUT_ARGUMENTS and not call.args)
    if name == "next" and not call.args:
        source = snippet.value(receiver(call))
        is_removed = snippet.kind(source) == "iterator" or snippet.called(source) in (
            "open",
            "csv.reader",
            "itertools.count",
        )
    return is_removed and not _has_fallback(snippet, call) and _replacement_advice(name)


@check(ast.Call, "cmp-argument")
def _cmp_argument(snippet: Snippet, call: ast.Call) -> object:
    if snippet.name(call) != "sorted" and method(call) != "sort":
        return False
    by_position = call.args[snippet.name(call) == "sorted" :]
    return any(one.arg == "cmp" for one in call.keywords) or any(isinstance(one, ast.Lambda) for one in by_position)


@check(ast.Call, "python-2-text")
def _python_2_text(snippet: Snippet, call: ast.Call) -> object:
    if (
        method(call) in ("encode", "decode")
        and call.args
        and literal(call.args[0]) in ("hex", "base64", "rot13", "zlib", "string_escape")
    ):
        return snippet.name(call) not in ("codecs.encode", "codecs.decode")
    text = snippet.value(receiver(call))
    return method(call) == "decode" and (isinstance(literal(text), str) or snippet.called(text) in ("str", "input"))


@check(ast.Call, "universal-newlines-mode")
def _universal_newlines_mode(snippet: Snippet, call: ast.Call) -> object:
    return snippet.name(call) == "open" and len(call.args) > 1 and literal(call.args[1]) in ("U", "rU", "Ur", "rbU")


@check(ast.BinOp, "print-chevron")
def _print_chevron(snippet: Snippet, node: ast.BinOp) -> object:
    return isinstance(node.op, ast.RShift) and isinstance(node.left, ast.Name) and node.left.id == "print"


@check((ast.Subscript, ast.BinOp, ast.Call), "lazy-result-as-list")
def _lazy_result_as_list(snippet: Snippet, node: ast.expr) -> object:
    match node:
        case ast.Subscript(value=value):
            pass
        case ast.BinOp(op=ast.Add(), left=value):
            return snippet.kind(value) in ("view", "range")
        case ast.Call(func=ast.Attribute(value=value, attr="sort" | "append" | "remove" | "reverse")):
            return snippet.kind(value) in ("view", "range", "iterator")
        case ast.Call(func=ast.Name(id="len"), args=[value]) if snippet.kind(value) == "iterator":
            pass
        case _:
            return False
    source = snippet.value(value)
    return snippet.called(source) in ("map", "filter", "zip") or (
        snippet.kind(source) == "view" and not getattr(source, "args", ())
    )


@check(ast.ClassDef, "python-2-hook")
def _python_2_hook(snippet: Snippet, node: ast.ClassDef) -> object:
    names = {getattr(one, "name", "") or last_name(getattr(one, "targets", [None])[0]) for one in node.body}
    hooks = {**_HOOKS, "__metaclass__": "", **({"next": "__next__"} if "__iter__" in names else {})}
    return next(
        (_replacement_advice(old) for old, new in hooks.items() if old in names and (not new or new not in names)), ""
    )


@check(ast.Attribute, "exception-message")
def _exception_message(snippet: Snippet, node: ast.Attribute) -> object:
    return node.attr == "message" and isinstance(node.value, ast.Name) and _is_builtin_exception(snippet, node.value)


@cached_per_variable
def _is_builtin_exception(snippet: Snippet, name: ast.Name) -> bool:
    handlers = (one for one in snippet.bindings(name) if isinstance(one, ast.ExceptHandler))
    return any(
        last_name(one.type) in ("Exception", "ValueError", "KeyError", "TypeError", "OSError", "IOError")
        for one in handlers
    )


@check((ast.Subscript, ast.Compare), "version-as-text")
def _version_as_text(snippet: Snippet, node: ast.Subscript | ast.Compare) -> object:
    if isinstance(node, ast.Subscript):
        return snippet.name(node.value) == "sys.version"
    return snippet.name(node.left) in ("sys.version", "platform.python_version") and isinstance(
        node.ops[0], ast.Lt | ast.Gt | ast.GtE | ast.LtE
    )


@check(ast.Call, "deprecated-call", hint=True)
def _deprecated_call(snippet: Snippet, call: ast.Call) -> object:
    return method(call) in ("utcnow", "utcfromtimestamp") and method(call)
