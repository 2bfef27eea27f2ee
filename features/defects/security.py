"""Unsafe calls, text that flows into commands and queries, and secrets in the code."""

import ast
import re
import stat
from collections.abc import Iterator

from misstep.features.defects.checks import Checks
from misstep.features.defects.outline import any_within, cached_per_snippet
from misstep.features.defects.snippet import Snippet, cached_per_variable
from misstep.features.defects.taint import from_request, inserted_values
from misstep.features.program.nodes import keyword, last_name, literal, method, receiver, text_of, unparsed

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
_SHORTEST_SECRET_TOKEN = 8
_FEWEST_KEY_BITS = 2048
_LONGEST_QUERY = 5_000
_TEXT_BUILDERS = (ast.BinOp, ast.JoinedStr, ast.Call)


@check(ast.Call, "evaluates-text")
def _evaluates_text(snippet: Snippet, call: ast.Call) -> object:
    return snippet.name(call) in ("eval", "exec", "builtins.eval", "builtins.exec") and last_name(call)


@check(ast.Call, "chosen-code")
def _chosen_code(snippet: Snippet, call: ast.Call) -> object:
    if snippet.name(call) in ("__import__", "importlib.import_module") and call.args:
        name = call.args[0]
        return (
            (snippet.called(snippet.value(name)) == "input" or from_request(snippet, name))
            and not snippet.tested(call, name)
            and snippet.name(call)
        )
    return False


@check(ast.Call, "shell-injection")
def _shell_injection(snippet: Snippet, call: ast.Call) -> object:
    match call.args:
        case [ast.List(elts=[shell, ast.Constant(value="-c"), command, *_])] if text_of(shell).endswith("sh"):
            return literal(snippet.value(command)) is ...
        case [command, *_] if snippet.name(call) in _SHELLS or method(call) == "exec_command":
            return literal(snippet.value(command)) is ...
    return False


@check(ast.Call, "fixed-shell-command", hint=True)
def _fixed_shell_command(snippet: Snippet, call: ast.Call) -> object:
    return snippet.name(call) in _SHELLS and not _shell_injection(snippet, call)


@check(ast.Call, "shell-true")
def _shell_true(snippet: Snippet, call: ast.Call) -> object:
    return literal(keyword(call, "shell")) is True


@check(_TEXT_BUILDERS, "sql-injection")
def _sql_injection(snippet: Snippet, node: ast.expr) -> object:
    if isinstance(snippet.parent[node], ast.BinOp) or (isinstance(node, ast.Call) and method(node) != "format"):
        return False
    pattern = receiver(node) if isinstance(node, ast.Call) else getattr(node, "left", node)
    text = f"{snippet.texts_in(snippet.value(pattern))[:_LONGEST_QUERY]} {snippet.texts_in(node)}"
    return _SQL.match(text) and any(
        "?" not in snippet.texts_in(snippet.value(part)) for part in inserted_values(snippet, node)
    )


@check(ast.AugAssign, "sql-injection")
def _sql_extended(snippet: Snippet, node: ast.AugAssign) -> object:
    return (
        isinstance(node.target, ast.Name) and _holds_sql(snippet, node.target) and inserted_values(snippet, node.value)
    )


@cached_per_variable
def _holds_sql(snippet: Snippet, name: ast.Name) -> bool:
    return any(_SQL.match(snippet.texts_in(value)) for value in snippet.assigned(name))


@check(ast.Call, "unsafe-loading")
def _unsafe_loading(snippet: Snippet, call: ast.Call) -> object:
    return (
        _UNPICKLERS.fullmatch(snippet.name(call)) or literal(keyword(call, "allow_pickle")) is True
    ) and snippet.name(call)


@check(ast.Call, "unsafe-yaml")
def _unsafe_yaml(snippet: Snippet, call: ast.Call) -> object:
    loader = keyword(call, "Loader") or (call.args[1] if len(call.args) > 1 else None)
    return re.fullmatch(r"yaml\.(unsafe_|full_)?load(_all)?", snippet.name(call)) and "Safe" not in last_name(loader)


def _named_texts(node: ast.AST) -> Iterator[tuple[str, ast.expr | None]]:
    match node:
        case ast.Assign(targets=[target, *_], value=value) | ast.AnnAssign(target=target, value=value):
            yield last_name(target), value
        case ast.keyword(arg=str(name), value=value):
            yield name, value
        case ast.Compare(left=left, ops=[ast.Eq() | ast.NotEq()], comparators=[right]):
            is_parser_token = last_name(left).endswith("token") and 0 < len(text_of(right)) < _SHORTEST_SECRET_TOKEN
            if not is_parser_token:
                yield last_name(left), right
        case ast.Dict(keys=keys, values=values):
            yield from ((text_of(key), value) for key, value in zip(keys, values, strict=True))
        case ast.FunctionDef(args=parameters):
            yield from zip((one.arg for one in reversed(parameters.args)), reversed(parameters.defaults), strict=False)


@check((ast.Assign, ast.AnnAssign, ast.keyword, ast.Compare, ast.Dict, ast.FunctionDef), "secret-in-code")
def _secret_in_code(snippet: Snippet, node: ast.AST) -> object:
    for name, value in _named_texts(node):
        text = literal(value)
        if isinstance(text, str | bytes) and text and _SECRET.search(name) and not _ABOUT_A_SECRET.search(name):
            return name
    return False


@check(ast.Constant, "secret-in-code", "secret-in-text")
def _secret_in_text(snippet: Snippet, node: ast.Constant) -> object:
    pattern = r"\w+://\w+:[^\s/@{%]{3,}@|Bearer [\w.-]{12,}$|-----BEGIN [A-Z ]*PRIVATE KEY|AKIA[A-Z0-9]{16}"
    return isinstance(node.value, str) and re.match(pattern, node.value)


@check(ast.Call, "secret-in-code", "secret-argument")
def _secret_argument(snippet: Snippet, call: ast.Call) -> object:
    match keyword(call, "auth") or call:
        case ast.Tuple(elts=[_, ast.Constant(value=str())]):
            return True
        case ast.Call(args=[_, ast.Constant(value=str(text)), *_]):
            return text and last_name(call) in ("login", "HTTPBasicAuth")
    return False


@check(ast.Call, "secret-logged")
def _secret_logged(snippet: Snippet, call: ast.Call) -> object:
    if method(call) in ("debug", "info", "warning", "error") or snippet.name(call) == "print":
        shown = [part for argument in call.args for part in inserted_values(snippet, argument) or [argument]]
        given = (last_name(part) for part in shown if not isinstance(snippet.value(part), ast.Call) or method(call))
        return next((name for name in given if re.search("passw(or)?d$|secret(_key)?$|api_key$", name, re.I)), "")
    return False


@check(ast.Call, "weak-hash")
def _weak_hash(snippet: Snippet, call: ast.Call) -> object:
    name = snippet.name(call)
    if name == "hashlib.new" and call.args:
        name = f"hashlib.{text_of(call.args[0]).lower()}"
    found = re.fullmatch(r"hashlib\.(md[45]|sha1?)|(?:Crypto.*|.*hashes)\.(MD[245]|SHA1?)(\.new)?", name)
    return found and literal(keyword(call, "usedforsecurity")) is not False and (found[1] or found[2]).upper()


@check(ast.Call, "fast-password-hash")
def _fast_password_hash(snippet: Snippet, call: ast.Call) -> object:
    is_fast = re.fullmatch(r"hashlib\.sha\d{3}|base64\.b64encode", snippet.name(call))
    return is_fast and call.args and re.search("passw|pwd", snippet.root(call.args[0]), re.I)


@check(ast.Attribute, "weak-cipher")
def _weak_cipher(snippet: Snippet, node: ast.Attribute) -> object:
    found = re.search(
        r"\b((DES3?|ARC[24]|Blowfish|XOR)(?=\.new)|MODE_ECB|(?<=modes\.)ECB|PROTOCOL_(SSLv[23]|TLSv1(_1)?))$",
        snippet.name(node),
    )
    return found and found[0]


@check(ast.Call, "short-key")
def _short_key(snippet: Snippet, call: ast.Call) -> object:
    size = literal(keyword(call, "key_size") or keyword(call, "bits") or next(iter(call.args), None))
    return (
        re.search(r"[rd]sa\.(generate|newkeys)", snippet.name(call), re.I)
        and isinstance(size, int)
        and size < _FEWEST_KEY_BITS
    )


@check(ast.Call, "guessable-secret")
def _guessable_secret(snippet: Snippet, call: ast.Call) -> object:
    if not re.fullmatch(r"random\.[a-z]+", snippet.name(call)):
        return False
    match snippet.statement(call):
        case ast.Assign(targets=[target, *_]) | ast.AugAssign(target=target) if _RANDOM_SECRET.search(
            last_name(target)
        ):
            return True
    return _RANDOM_SECRET.search(getattr(snippet.scope(call), "name", ""))


@check((ast.Call, ast.Assign, ast.Attribute), "unverified-peer")
def _unverified_peer(snippet: Snippet, node: ast.AST) -> object:
    match node:
        case ast.Call():
            options = keyword(node, "options")
            if isinstance(options, ast.Dict) and "verify_signature" in snippet.texts_in(options):
                return any(literal(value) is False for value in options.values)
            return any(literal(keyword(node, name)) is False for name in ("verify", "verify_ssl", "verify_certs"))
        case ast.Assign(targets=[ast.Attribute(attr="check_hostname" | "verify")], value=ast.Constant(value=False)):
            return True
    return last_name(node) in ("_create_unverified_context", "CERT_NONE", "AutoAddPolicy", "WarningPolicy")


@check(ast.Call, "plain-text-protocol")
def _plain_text_protocol(snippet: Snippet, call: ast.Call) -> object:
    return snippet.name(call) in ("telnetlib.Telnet", "ftplib.FTP") and last_name(call)


@check(ast.Call, "password-over-http")
def _password_over_http(snippet: Snippet, call: ast.Call) -> object:
    is_plain = call.args and re.match("http://(?!localhost|127)", snippet.texts_in(snippet.value(call.args[0])))
    return is_plain and (keyword(call, "auth") or re.search("passw|token|secret", unparsed(call), re.I))


@check(ast.Call, "guessable-temporary-file")
def _guessable_temporary_file(snippet: Snippet, call: ast.Call) -> object:
    return snippet.name(call) in ("tempfile.mktemp", "os.tempnam", "os.tmpnam")


@check(ast.Constant, "shared-temporary-path", hint=True)
def _shared_temporary_path(snippet: Snippet, node: ast.Constant) -> object:
    return isinstance(node.value, str) and node.value.startswith(("/tmp/", "/var/tmp/"))


@check(ast.Call, "open-permissions")
def _open_permissions(snippet: Snippet, call: ast.Call) -> object:
    if last_name(call) not in ("chmod", "umask") or not call.args:
        return False
    mode = literal(snippet.value(call.args[-1]))
    if isinstance(mode, int):
        return bool(mode & stat.S_IWOTH) == (last_name(call) == "chmod")
    return any(flag.attr in ("S_IWOTH", "S_IRWXO") for flag in snippet.find(call, ast.Attribute))


@check(ast.Call, "unchecked-archive")
def _unchecked_archive(snippet: Snippet, call: ast.Call) -> object:
    return (
        method(call) == "extractall"
        and snippet.source_has("tarfile")
        and not call.args[1:]
        and not (keyword(call, "filter") or keyword(call, "members"))
    )


@check(ast.Call, "debug-server")
def _debug_server(snippet: Snippet, call: ast.Call) -> object:
    return method(call) == "run" and literal(keyword(call, "debug")) is True and snippet.name(call) != "asyncio.run"


@check(ast.Constant, "every-interface", hint=True)
def _every_interface(snippet: Snippet, node: ast.Constant) -> object:
    return node.value == "0.0.0.0"


@check(ast.Call, "unescaped-html")
def _unescaped_html(snippet: Snippet, call: ast.Call) -> object:
    if snippet.name(call) == "jinja2.Environment":
        return literal(keyword(call, "autoescape") or ast.Constant(False)) is False
    if last_name(call) in ("mark_safe", "Markup") and call.args:
        return literal(call.args[0]) is ...
    return (
        last_name(call) in ("render_template_string", "HttpResponse")
        and call.args
        and inserted_values(snippet, snippet.value(call.args[0]))
    )


@check(_TEXT_BUILDERS, "unescaped-html", "request-in-html")
def _request_in_html(snippet: Snippet, node: ast.expr) -> object:
    return _html_from_text(snippet, node) and any(
        from_request(snippet, part) for part in inserted_values(snippet, node)
    )


@check(_TEXT_BUILDERS, "html-from-text", hint=True)
def _html_from_text(snippet: Snippet, node: ast.expr) -> object:
    if not any_within(_tags(snippet), snippet.extent(node)):
        return False
    match snippet.parent[node]:
        case ast.BinOp(op=ast.Add(), lineno=node.lineno) if not isinstance(node, ast.Call):
            return False  # the whole sum is judged, on the same line
    return inserted_values(snippet, node) and _HTML.search(snippet.texts_in(node))


@cached_per_snippet
def _tags(snippet: Snippet) -> list[int]:
    return snippet.positions(
        one for one in snippet.index.all(ast.Constant) if isinstance(one.value, str) and _HTML.search(f"{one.value} ")
    )


@check(ast.Call, "unchecked-destination")
def _unchecked_destination(snippet: Snippet, call: ast.Call) -> object:
    is_sink = snippet.name(call) in (*_FILE_CALLS, "requests.get", "requests.post") or last_name(call) in (
        "redirect",
        "urlopen",
    )
    return (
        is_sink
        and call.args
        and from_request(snippet, call.args[0])
        and not snippet.tested(call, call.args[0])
        and last_name(call)
    )


@check(ast.Call, "path-traversal")
def _path_traversal(snippet: Snippet, call: ast.Call) -> object:
    if not call.args or snippet.name(call) not in _FILE_CALLS:
        return False
    path = snippet.value(call.args[0])
    return _is_served_by_name(snippet, path) and not snippet.tested(call, path, call.args[0])


@cached_per_snippet
def _is_served_by_name(snippet: Snippet, path: ast.expr) -> object:
    parts = (
        path.args[1:]
        if isinstance(path, ast.Call) and snippet.name(path) == "os.path.join"
        else inserted_values(snippet, path)
    )
    is_given = any(snippet.is_parameter(part) or snippet.called(snippet.value(part)) == "input" for part in parts)
    return is_given and re.search("upload|www|static|public|/srv|/var", unparsed(path), re.I)


@check(ast.Call, "xml-entities", hint=True)
def _xml_entities(snippet: Snippet, call: ast.Call) -> object:
    return re.fullmatch(r"l?xml\..*\.(parse|parseString|fromstring|XML|iterparse)", snippet.name(call))


@check(ast.Call, "external-entities")
def _external_entities(snippet: Snippet, call: ast.Call) -> object:
    return literal(keyword(call, "resolve_entities")) is True


@check(ast.Assert, "assert-as-guard")
def _assert_as_guard(snippet: Snippet, node: ast.Assert) -> object:
    is_test = getattr(snippet.scope(node), "name", "").startswith("test")
    return not is_test and re.search(
        r"admin|is_staff|superuser|authenticated|authori[sz]ed|permission", unparsed(node.test)
    )
