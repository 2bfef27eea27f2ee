"""Unsafe calls, text that flows into commands and queries, and secrets in the code."""

import ast
import re
from collections.abc import Iterator

from misstep.features.defects.checks import Checks
from misstep.features.defects.nodes import (
    keyword,
    last_name,
    literal,
    method,
    receiver,
    text_of,
    unparsed,
)
from misstep.features.defects.outline import any_within, remembered
from misstep.features.defects.snippet import Snippet, per_variable
from misstep.features.defects.taint import from_request, inserted_values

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
_LONGEST_QUERY = 5_000
_FAMILIES_OF_TEXT = (ast.BinOp, ast.JoinedStr, ast.Call)


@check(ast.Call, "evaluates-text", "runs text as code with `{}`: parse it instead, for instance with ast.literal_eval")
def _evaluates(s: Snippet, call: ast.Call) -> object:
    return s.name(call) in ("eval", "exec", "builtins.eval", "builtins.exec") and last_name(call)


@check(ast.Call, "chosen-code", "lets outside text choose what `{}` loads: check it against a list of allowed names")
def _chosen_code(s: Snippet, call: ast.Call) -> object:
    if s.name(call) in ("__import__", "importlib.import_module") and call.args:
        name = call.args[0]
        return (
            (s.called(s.value(name)) == "input" or from_request(s, name)) and not s.tested(call, name) and s.name(call)
        )
    return False


@check(
    ast.Call, "shell-injection", "hands a shell a command that is not fixed: pass subprocess.run a list of arguments"
)
def _shell_with_text(s: Snippet, call: ast.Call) -> object:
    match call.args:
        case [ast.List(elts=[shell, ast.Constant(value="-c"), command, *_])] if text_of(shell).endswith("sh"):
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
    text = f"{s.texts_in(s.value(pattern))[:_LONGEST_QUERY]} {s.texts_in(node)}"
    return _SQL.match(text) and any("?" not in s.texts_in(s.value(part)) for part in inserted_values(s, node))


@check(ast.AugAssign, "sql-injection", "builds SQL out of values: use placeholders, and pass the values separately")
def _sql_extended(s: Snippet, node: ast.AugAssign) -> object:
    return isinstance(node.target, ast.Name) and _holds_sql(s, node.target) and inserted_values(s, node.value)


@per_variable
def _holds_sql(s: Snippet, name: ast.Name) -> bool:
    return any(_SQL.match(s.texts_in(value)) for value in s.assigned(name))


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
            yield ("" if last_name(left).endswith("token") and 0 < len(text_of(right)) < 8 else last_name(left)), right
        case ast.Dict(keys=keys, values=values):
            yield from ((text_of(key), value) for key, value in zip(keys, values, strict=True))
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
        shown = [part for argument in call.args for part in inserted_values(s, argument) or [argument]]
        given = (last_name(part) for part in shown if not isinstance(s.value(part), ast.Call) or method(call))
        return next((name for name in given if re.search("passw(or)?d$|secret(_key)?$|api_key$", name, re.I)), "")
    return False


@check(ast.Call, "weak-hash", "uses {}, which is broken: use SHA-256, or scrypt for a password")
def _weak_hash(s: Snippet, call: ast.Call) -> object:
    name = s.name(call)
    if name == "hashlib.new" and call.args:
        name = f"hashlib.{text_of(call.args[0]).lower()}"
    found = re.fullmatch(r"hashlib\.(md[45]|sha1?)|(?:Crypto.*|.*hashes)\.(MD[245]|SHA1?)(\.new)?", name)
    return found and literal(keyword(call, "usedforsecurity")) is not False and (found[1] or found[2]).upper()


@check(ast.Call, "fast-password-hash", "hashes a password with a fast hash: use scrypt or PBKDF2, with a salt")
def _fast_hash(s: Snippet, call: ast.Call) -> object:
    is_fast = re.fullmatch(r"hashlib\.sha\d{3}|base64\.b64encode", s.name(call))
    return is_fast and call.args and re.search("passw|pwd", s.root(call.args[0]), re.I)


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
    match s.statement(call):
        case ast.Assign(targets=[target, *_]) | ast.AugAssign(target=target) if _RANDOM_SECRET.search(
            last_name(target)
        ):
            return True
    return _RANDOM_SECRET.search(getattr(s.scope(call), "name", ""))


@check((ast.Call, ast.Assign, ast.Attribute), "unverified-peer", "turns verification off: leave it on")
def _unverified(s: Snippet, node: ast.AST) -> object:
    match node:
        case ast.Call():
            options = keyword(node, "options")
            if isinstance(options, ast.Dict) and "verify_signature" in s.texts_in(options):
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
    is_plain = call.args and re.match("http://(?!localhost|127)", s.texts_in(s.value(call.args[0])))
    return is_plain and (keyword(call, "auth") or re.search("passw|token|secret", unparsed(call), re.I))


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
    return any(flag.attr in ("S_IWOTH", "S_IRWXO") for flag in s.find(call, ast.Attribute))


@check(ast.Call, "unchecked-archive", 'unpacks an archive whose paths may lead anywhere: pass filter="data"')
def _archive(s: Snippet, call: ast.Call) -> object:
    return (
        method(call) == "extractall"
        and s.source_has("tarfile")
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
        and inserted_values(s, s.value(call.args[0]))
    )


@check(_FAMILIES_OF_TEXT, "unescaped-html", "puts a visitor's text into a page: escape it first")
def _reflected(s: Snippet, node: ast.expr) -> object:
    return _html(s, node) and any(from_request(s, part) for part in inserted_values(s, node))


@check(_FAMILIES_OF_TEXT, "html-from-text", "builds HTML out of values: escape them first", hint=True)
def _html(s: Snippet, node: ast.expr) -> object:
    if not any_within(_tags(s), s.extent(node)):
        return False
    match s.parent[node]:
        case ast.BinOp(op=ast.Add(), lineno=node.lineno) if not isinstance(node, ast.Call):
            return False  # the whole sum is judged, on the same line
    return inserted_values(s, node) and _HTML.search(s.texts_in(node))


@remembered
def _tags(s: Snippet) -> list[int]:
    return s.positions(
        one for one in s.nodes[ast.Constant] if isinstance(one.value, str) and _HTML.search(f"{one.value} ")
    )


@check(ast.Call, "unchecked-destination", "lets a visitor choose what `{}` reaches: check it against what is allowed")
def _destination(s: Snippet, call: ast.Call) -> object:
    is_sink = s.name(call) in (*_FILE_CALLS, "requests.get", "requests.post") or last_name(call) in (
        "redirect",
        "urlopen",
    )
    return (
        is_sink and call.args and from_request(s, call.args[0]) and not s.tested(call, call.args[0]) and last_name(call)
    )


@check(ast.Call, "path-traversal", "opens a served folder's file by a name that may hold `..`: keep only its base name")
def _path(s: Snippet, call: ast.Call) -> object:
    if not call.args or s.name(call) not in _FILE_CALLS:
        return False
    path = s.value(call.args[0])
    return _is_served_by_name(s, path) and not s.tested(call, path, call.args[0])


@remembered
def _is_served_by_name(s: Snippet, path: ast.expr) -> object:
    parts = path.args[1:] if isinstance(path, ast.Call) and s.name(path) == "os.path.join" else inserted_values(s, path)
    is_given = any(s.is_parameter(part) or s.called(s.value(part)) == "input" for part in parts)
    return is_given and re.search("upload|www|static|public|/srv|/var", unparsed(path), re.I)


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
        r"admin|is_staff|superuser|authenticated|authori[sz]ed|permission", unparsed(node.test)
    )
