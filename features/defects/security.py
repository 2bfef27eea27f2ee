"""Unsafe calls, text that flows into commands and queries, and secrets in the code."""

import ast
import re
from collections.abc import Iterator

from misstep.features.defects.checks import Checks
from misstep.features.defects.snippet import (
    Snippet,
    find,
    keyword,
    last_name,
    literal,
    method,
    receiver,
    root,
    texts_in,
)

check = Checks()

_SHELLS = (
    "os.system",
    "os.popen",
    "subprocess.getoutput",
    "subprocess.getstatusoutput",
    "asyncio.create_subprocess_shell",
)
_UNPICKLERS = re.compile(
    r"(_?pickle|cPickle|dill|cloudpickle|marshal)\.(loads?|Unpickler)|shelve\.open|jsonpickle\.decode|pandas\.read_pickle"
)
_SQL = re.compile(
    r"\s*\(?(select\s.*\sfrom\b|delete\s+from\b|(insert|replace)\s+into\b|update\s.*\sset\b|(drop|alter)\s+table\b)",
    re.I | re.S,
)
_SECRET = re.compile(
    r"(^|_)(pass(w(or)?d|phrase)?|pwd|secret|token|(api|secret|private|access|auth|aws)_?key)s?($|_)", re.I
)
_ABOUT_A_SECRET = re.compile(
    r"_(name|file|path|url|type|field|prompt|header|env|var|label|pattern|chars|message)s?$", re.I
)
_RANDOM_SECRET = re.compile(
    "passw|secret_?key|token|salt|nonce|otp|session|api_?key|(reset|verification|auth)_?code|csrf", re.I
)
_HTML = re.compile(r"<(h[1-6]|p|div|span|a|b|li|td|html|body|script)[ >]")
_FILE_CALLS = ("open", "os.remove", "os.unlink", "shutil.rmtree", "flask.send_file", "send_file")
_ESCAPES = re.compile("escape|quote|secure_filename|basename|^int$|^len$|clean|saniti[sz]e|safe_join")
_FAMILIES_OF_TEXT = (ast.BinOp, ast.JoinedStr, ast.Call)


def _inserted(s: Snippet, node: ast.expr) -> list[ast.expr]:
    """The values, neither constant nor escaped, that an expression builds into text."""
    match node:
        case ast.JoinedStr(values=values):
            parts = [value.value for value in values if isinstance(value, ast.FormattedValue)]
        case ast.BinOp(op=ast.Add(), left=left, right=right):
            parts = [left, right]
        case ast.BinOp(op=ast.Mod(), right=right):
            parts = right.elts if isinstance(right, ast.Tuple) else [right]
        case ast.Call() if method(node) == "format":
            parts = [*node.args, *(one.value for one in node.keywords)]
        case _:
            return []
    inserted: list[ast.expr] = []
    for part in parts:
        if isinstance(part, ast.BinOp | ast.JoinedStr):
            inserted += _inserted(s, part)
        elif not isinstance(part, ast.Constant) and not _ESCAPES.search(last_name(s.value(part))):
            inserted.append(part)
    return inserted


def _sources(s: Snippet, node: ast.expr) -> Iterator[ast.expr]:
    """An expression, and those that its variables were assigned."""
    followed: set[str] = set()
    waiting = [node]
    while waiting:
        yield (current := waiting.pop())
        for name in find(current, ast.Name):
            if name.id not in followed:
                followed.add(name.id)
                waiting += s.assigned(name)


def _from_request(s: Snippet, node: ast.expr) -> bool:
    sources = list(_sources(s, node))
    if any(_ESCAPES.search(last_name(call)) for source in sources for call in find(source, ast.Call)):
        return False
    fields = (one for source in sources for one in find(source, ast.Attribute) if root(one) in ("request", "req"))
    return any(field.attr in ("args", "form", "values", "GET", "POST", "json", "cookies", "files") for field in fields)


@check(ast.Call, "evaluates-text", "runs text as code with `{}`: parse it instead, for instance with ast.literal_eval")
def _evaluates(s: Snippet, call: ast.Call) -> object:
    return s.name(call) in ("eval", "exec", "builtins.eval", "builtins.exec") and last_name(call)


@check(ast.Call, "chosen-code", "lets outside text choose what `{}` loads: check it against a list of allowed names")
def _chosen_code(s: Snippet, call: ast.Call) -> object:
    if s.name(call) in ("__import__", "importlib.import_module") and call.args:
        name = call.args[0]
        return (
            (s.called(s.value(name)) == "input" or _from_request(s, name)) and not s.tested(call, name) and s.name(call)
        )
    return False


@check(
    ast.Call, "shell-injection", "hands a shell a command that is not fixed: pass subprocess.run a list of arguments"
)
def _shell_with_text(s: Snippet, call: ast.Call) -> object:
    match call.args:
        case [ast.List(elts=[shell, ast.Constant(value="-c"), command, *_])] if str(literal(shell)).endswith("sh"):
            return literal(s.value(command)) is ...
        case [command, *_] if s.name(call) in _SHELLS or method(call) == "exec_command":
            return literal(s.value(command)) is ...
    return False


@check(ast.Call, "fixed-shell-command", "starts a shell: pass subprocess.run a list of arguments", hint=True)
def _shell(s: Snippet, call: ast.Call) -> object:
    return s.name(call) in _SHELLS and not _shell_with_text(s, call)


@check(ast.Call, "shell-true", "runs its command through a shell: drop `shell=True` and pass a list of arguments")
def _shell_true(s: Snippet, call: ast.Call) -> object:
    return literal(keyword(call, "shell")) is True


@check(_FAMILIES_OF_TEXT, "sql-injection", "builds SQL out of values: use placeholders, and pass the values separately")
def _sql(s: Snippet, node: ast.expr) -> object:
    if isinstance(s.parent[node], ast.BinOp) or (isinstance(node, ast.Call) and method(node) != "format"):
        return False
    pattern = receiver(node) if isinstance(node, ast.Call) else getattr(node, "left", node)
    text = f"{texts_in(s.value(pattern))} {texts_in(node)}"
    return _SQL.match(text) and any("?" not in texts_in(s.value(part)) for part in _inserted(s, node))


@check(ast.AugAssign, "sql-injection", "builds SQL out of values: use placeholders, and pass the values separately")
def _sql_extended(s: Snippet, node: ast.AugAssign) -> object:
    starts = s.assigned(node.target) if isinstance(node.target, ast.Name) else []
    return any(_SQL.match(texts_in(start)) for start in starts) and _inserted(s, node.value)


@check(ast.Call, "unsafe-loading", "loads data with `{}`, which can run code: use JSON for anything from outside")
def _unpickles(s: Snippet, call: ast.Call) -> object:
    return (_UNPICKLERS.fullmatch(s.name(call)) or literal(keyword(call, "allow_pickle")) is True) and s.name(call)


@check(ast.Call, "unsafe-yaml", "loads YAML in a way that can run code: use yaml.safe_load")
def _yaml(s: Snippet, call: ast.Call) -> object:
    loader = keyword(call, "Loader") or (call.args[1] if len(call.args) > 1 else None)
    return re.fullmatch(r"yaml\.(unsafe_|full_)?load(_all)?", s.name(call)) and "Safe" not in last_name(loader)


def _named_texts(node: ast.AST) -> Iterator[tuple[str, ast.expr | None]]:
    match node:
        case ast.Assign(targets=[target, *_], value=value) | ast.AnnAssign(target=target, value=value):
            yield last_name(target), value
        case ast.keyword(arg=str(name), value=value):
            yield name, value
        case ast.Compare(left=left, ops=[ast.Eq() | ast.NotEq()], comparators=[right]):
            # Parsers compare tokens with text all day.
            yield ("" if last_name(left).endswith("token") and len(str(literal(right))) < 8 else last_name(left)), right
        case ast.Dict(keys=keys, values=values):
            yield from ((str(literal(key)), value) for key, value in zip(keys, values, strict=True))
        case ast.FunctionDef(args=parameters):
            yield from zip((one.arg for one in reversed(parameters.args)), reversed(parameters.defaults), strict=False)


@check(
    (ast.Assign, ast.AnnAssign, ast.keyword, ast.Compare, ast.Dict, ast.FunctionDef),
    "secret-in-code",
    "keeps the secret `{}` in the code: read it from the environment or a store of secrets",
)
def _secret(s: Snippet, node: ast.AST) -> object:
    for name, value in _named_texts(node):
        text = literal(value)
        if isinstance(text, str | bytes) and text and _SECRET.search(name) and not _ABOUT_A_SECRET.search(name):
            return name
    return False


@check(ast.Constant, "secret-in-code", "keeps a password or key in the code: read it from the environment")
def _secret_in_text(s: Snippet, node: ast.Constant) -> object:
    pattern = r"\w+://\w+:[^\s/@{%]{3,}@|Bearer [\w.-]{12,}$|-----BEGIN [A-Z ]*PRIVATE KEY|AKIA[A-Z0-9]{16}"
    return isinstance(node.value, str) and re.match(pattern, node.value)


@check(ast.Call, "secret-in-code", "keeps a password or key in the code: read it from the environment")
def _secret_argument(s: Snippet, call: ast.Call) -> object:
    match keyword(call, "auth") or call:
        case ast.Tuple(elts=[_, ast.Constant(value=str())]):
            return True
        case ast.Call(args=[_, ast.Constant(value=str(text)), *_]):
            return text and last_name(call) in ("login", "HTTPBasicAuth")
    return False


@check(ast.Call, "secret-logged", "writes the secret `{}` to a log: leave it out")
def _logs_secret(s: Snippet, call: ast.Call) -> object:
    if method(call) in ("debug", "info", "warning", "error") or s.name(call) == "print":
        shown = [part for argument in call.args for part in _inserted(s, argument) or [argument]]
        given = (last_name(part) for part in shown if not isinstance(s.value(part), ast.Call) or method(call))
        return next((name for name in given if re.search("passw(or)?d$|secret(_key)?$|api_key$", name, re.I)), "")
    return False


@check(ast.Call, "weak-hash", "uses {}, which is broken: use SHA-256, or scrypt for a password")
def _weak_hash(s: Snippet, call: ast.Call) -> object:
    name = s.name(call)
    if name == "hashlib.new" and call.args:
        name = f"hashlib.{str(literal(call.args[0])).lower()}"
    found = re.fullmatch(r"hashlib\.(md[45]|sha1?)|(?:Crypto.*|.*hashes)\.(MD[245]|SHA1?)(\.new)?", name)
    return found and literal(keyword(call, "usedforsecurity")) is not False and (found[1] or found[2]).upper()


@check(ast.Call, "fast-password-hash", "hashes a password with a fast hash: use scrypt or PBKDF2, with a salt")
def _fast_hash(s: Snippet, call: ast.Call) -> object:
    is_fast = re.fullmatch(r"hashlib\.sha\d{3}|base64\.b64encode", s.name(call))
    return is_fast and call.args and re.search("passw|pwd", root(call.args[0]), re.I)


@check(ast.Attribute, "weak-cipher", "uses `{}`, which is broken: use AES-GCM, or TLS 1.2 or later")
def _weak_cipher(s: Snippet, node: ast.Attribute) -> object:
    found = re.search(
        r"\b((DES3?|ARC[24]|Blowfish|XOR)(?=\.new)|MODE_ECB|(?<=modes\.)ECB|PROTOCOL_(SSLv[23]|TLSv1(_1)?))$",
        s.name(node),
    )
    return found and found[0]


@check(ast.Call, "short-key", "makes a key that is too short: use 2048 bits or more")
def _short_key(s: Snippet, call: ast.Call) -> object:
    size = literal(keyword(call, "key_size") or keyword(call, "bits") or next(iter(call.args), None))
    return re.search(r"[rd]sa\.(generate|newkeys)", s.name(call), re.I) and isinstance(size, int) and size < 2048


@check(ast.Call, "guessable-secret", "makes a secret with `random`, which can be predicted: use the secrets module")
def _random_secret(s: Snippet, call: ast.Call) -> object:
    if not re.fullmatch(r"random\.[a-z]+", s.name(call)):
        return False
    statements = (one for one, _ in s.around(call) if isinstance(one, ast.Assign | ast.AugAssign))
    targets = (one.targets[0] if isinstance(one, ast.Assign) else one.target for one in statements)
    return any(map(_RANDOM_SECRET.search, (*map(last_name, targets), getattr(s.scope(call), "name", ""))))


@check((ast.Call, ast.Assign, ast.Attribute), "unverified-peer", "turns verification off: leave it on")
def _unverified(s: Snippet, node: ast.AST) -> object:
    match node:
        case ast.Call():
            options = keyword(node, "options")
            if isinstance(options, ast.Dict) and "verify_signature" in texts_in(options):
                return any(literal(value) is False for value in options.values)
            return any(literal(keyword(node, name)) is False for name in ("verify", "verify_ssl", "verify_certs"))
        case ast.Assign(targets=[ast.Attribute(attr="check_hostname" | "verify")], value=ast.Constant(value=False)):
            return True
    return last_name(node) in ("_create_unverified_context", "CERT_NONE", "AutoAddPolicy", "WarningPolicy")


@check(ast.Call, "plain-text-protocol", "uses {}, which sends passwords unencrypted: use SSH or TLS")
def _plain_protocol(s: Snippet, call: ast.Call) -> object:
    return s.name(call) in ("telnetlib.Telnet", "ftplib.FTP") and last_name(call)


@check(ast.Call, "password-over-http", "sends a secret over plain HTTP: use an https:// address")
def _over_http(s: Snippet, call: ast.Call) -> object:
    is_plain = call.args and re.match("http://(?!localhost|127)", texts_in(s.value(call.args[0])))
    return is_plain and (keyword(call, "auth") or re.search("passw|token|secret", ast.unparse(call), re.I))


@check(ast.Call, "guessable-temporary-file", "names a temporary file before making it: use NamedTemporaryFile")
def _mktemp(s: Snippet, call: ast.Call) -> object:
    return s.name(call) in ("tempfile.mktemp", "os.tempnam", "os.tmpnam")


@check(ast.Constant, "shared-temporary-path", "uses a path that any user can take first: use tempfile", hint=True)
def _tmp(s: Snippet, node: ast.Constant) -> object:
    return isinstance(node.value, str) and node.value.startswith(("/tmp/", "/var/tmp/"))


@check(ast.Call, "open-permissions", "lets every user write the file: give it a mode such as 0o600")
def _permissions(s: Snippet, call: ast.Call) -> object:
    if last_name(call) not in ("chmod", "umask") or not call.args:
        return False
    mode = literal(s.value(call.args[-1]))
    if isinstance(mode, int):
        return bool(mode & 0o002) == (last_name(call) == "chmod")
    return any(flag.attr in ("S_IWOTH", "S_IRWXO") for flag in find(call, ast.Attribute))


@check(ast.Call, "unchecked-archive", 'unpacks an archive whose paths may lead anywhere: pass filter="data"')
def _archive(s: Snippet, call: ast.Call) -> object:
    return (
        method(call) == "extractall"
        and "tarfile" in s.program.source
        and not call.args[1:]
        and not (keyword(call, "filter") or keyword(call, "members"))
    )


@check(ast.Call, "debug-server", "serves with the debugger on, which lets visitors run code: turn it off")
def _debug(s: Snippet, call: ast.Call) -> object:
    return method(call) == "run" and literal(keyword(call, "debug")) is True and s.name(call) != "asyncio.run"


@check(ast.Constant, "every-interface", "listens on every network interface: bind to 127.0.0.1", hint=True)
def _every_interface(s: Snippet, node: ast.Constant) -> object:
    return node.value == "0.0.0.0"


@check(
    ast.Call, "unescaped-html", "puts text into a page without escaping it: escape it, or use an autoescaping template"
)
def _unescaped(s: Snippet, call: ast.Call) -> object:
    if s.name(call) == "jinja2.Environment":
        return literal(keyword(call, "autoescape") or ast.Constant(False)) is False
    if last_name(call) in ("mark_safe", "Markup") and call.args:
        return literal(call.args[0]) is ...
    return (
        last_name(call) in ("render_template_string", "HttpResponse")
        and call.args
        and _inserted(s, s.value(call.args[0]))
    )


@check(_FAMILIES_OF_TEXT, "unescaped-html", "puts a visitor's text into a page: escape it first")
def _reflected(s: Snippet, node: ast.expr) -> object:
    return _html(s, node) and any(_from_request(s, part) for part in _inserted(s, node))


@check(_FAMILIES_OF_TEXT, "html-from-text", "builds HTML out of values: escape them first", hint=True)
def _html(s: Snippet, node: ast.expr) -> object:
    return _inserted(s, node) and _HTML.search(texts_in(node))


@check(ast.Call, "unchecked-destination", "lets a visitor choose what `{}` reaches: check it against what is allowed")
def _destination(s: Snippet, call: ast.Call) -> object:
    is_sink = s.name(call) in (*_FILE_CALLS, "requests.get", "requests.post") or last_name(call) in (
        "redirect",
        "urlopen",
    )
    return (
        is_sink
        and call.args
        and _from_request(s, call.args[0])
        and not s.tested(call, call.args[0])
        and last_name(call)
    )


@check(ast.Call, "path-traversal", "opens a served folder's file by a name that may hold `..`: keep only its base name")
def _path(s: Snippet, call: ast.Call) -> object:
    if not call.args or s.name(call) not in _FILE_CALLS:
        return False
    path = s.value(call.args[0])
    parts = path.args[1:] if isinstance(path, ast.Call) and s.name(path) == "os.path.join" else _inserted(s, path)
    is_given = any(s.is_parameter(part) or s.called(s.value(part)) == "input" for part in parts)
    is_served = re.search("upload|www|static|public|/srv|/var", ast.unparse(path), re.I)
    return is_given and is_served and not s.tested(call, path, call.args[0])


@check(ast.Call, "xml-entities", "parses XML with a parser that expands entities: use defusedxml", hint=True)
def _xml(s: Snippet, call: ast.Call) -> object:
    return re.fullmatch(r"l?xml\..*\.(parse|parseString|fromstring|XML|iterparse)", s.name(call))


@check(ast.Call, "external-entities", "lets XML read other files: leave entities unresolved")
def _entities(s: Snippet, call: ast.Call) -> object:
    return literal(keyword(call, "resolve_entities")) is True


@check(ast.Assert, "assert-as-guard", "guards access with `assert`, which `python -O` removes: raise an exception")
def _assert_guard(s: Snippet, node: ast.Assert) -> object:
    is_test = getattr(s.scope(node), "name", "").startswith("test")
    return not is_test and re.search(
        r"admin|is_staff|superuser|authenticated|authori[sz]ed|permission", ast.unparse(node.test)
    )
