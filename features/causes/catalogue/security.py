"""Code that an attacker could misuse."""

from misstep.features.causes.catalogue.cause import Cause, CauseExample

CAUSES = (
    Cause(
        "evaluates-text",
        "security",
        "runs text as code with `{name}`: parse it instead, for instance with ast.literal_eval",
        CauseExample("print(eval(text))"),
    ),
    Cause(
        "chosen-code",
        "security",
        "lets outside text choose what `{name}` loads: check it against a list of allowed names",
        CauseExample("m = __import__(input())"),
    ),
    Cause(
        "shell-injection",
        "security",
        "hands a shell a command that is not fixed: pass subprocess.run a list of arguments",
        CauseExample("import os\nos.system('ls ' + input())"),
    ),
    Cause(
        "fixed-shell-command",
        "security",
        "starts a shell: pass subprocess.run a list of arguments",
        CauseExample("import os\nos.system('ls')"),
    ),
    Cause(
        "shell-true",
        "security",
        "runs its command through a shell: drop `shell=True` and pass a list of arguments",
        CauseExample("import subprocess\nsubprocess.run(command, shell=True)"),
    ),
    Cause(
        "sql-injection",
        "security",
        "builds SQL out of values: use placeholders, and pass the values separately",
        CauseExample("db.execute(f'SELECT * FROM users WHERE id = {user}')"),
    ),
    Cause(
        "unsafe-loading",
        "security",
        "loads data with `{name}`, which can run code: use JSON for anything from outside",
        CauseExample("import pickle\ndata = pickle.loads(message)"),
    ),
    Cause(
        "unsafe-yaml",
        "security",
        "loads YAML in a way that can run code: use yaml.safe_load",
        CauseExample("import yaml\ndata = yaml.load(text, Loader=yaml.Loader)"),
    ),
    Cause(
        "secret-in-code",
        "security",
        "keeps the secret `{name}` in the code: read it from the environment or a store of secrets",
        CauseExample("API_KEY = 'abc123'"),
        variants={
            "secret-in-text": "keeps a password or key in the code: read it from the environment",
            "secret-argument": "keeps a password or key in the code: read it from the environment",
        },
    ),
    Cause(
        "secret-logged",
        "security",
        "writes the secret `{name}` to a log: leave it out",
        CauseExample("log.info(f'login {password}')"),
    ),
    Cause(
        "weak-hash",
        "security",
        "uses {name}, which is broken: use SHA-256, or scrypt for a password",
        CauseExample("h = hashlib.md5(data)"),
    ),
    Cause(
        "fast-password-hash",
        "security",
        "hashes a password with a fast hash: use scrypt or PBKDF2, with a salt",
        CauseExample("h = hashlib.sha256(password.encode())"),
    ),
    Cause(
        "weak-cipher",
        "security",
        "uses `{name}`, which is broken: use AES-GCM, or TLS 1.2 or later",
        CauseExample("c = AES.new(key, AES.MODE_ECB)"),
    ),
    Cause(
        "short-key",
        "security",
        "makes a key that is too short: use 2048 bits or more",
        CauseExample("k = rsa.generate_private_key(65537, key_size=1024)"),
    ),
    Cause(
        "guessable-secret",
        "security",
        "makes a secret with `random`, which can be predicted: use the secrets module",
        CauseExample("import random\ntoken = random.randint(0, 999999)"),
    ),
    Cause(
        "unverified-peer",
        "security",
        "turns verification off: leave it on",
        CauseExample("import requests\nrequests.get(url, verify=False)"),
    ),
    Cause(
        "plain-text-protocol",
        "security",
        "uses {name}, which sends passwords unencrypted: use SSH or TLS",
        CauseExample("c = ftplib.FTP(host)"),
    ),
    Cause(
        "password-over-http",
        "security",
        "sends a secret over plain HTTP: use an https:// address",
        CauseExample("requests.post('http://a.example', data={'password': p})"),
    ),
    Cause(
        "guessable-temporary-file",
        "security",
        "names a temporary file before making it: use NamedTemporaryFile",
        CauseExample("import tempfile\npath = tempfile.mktemp()"),
    ),
    Cause(
        "shared-temporary-path",
        "security",
        "uses a path that any user can take first: use tempfile",
        CauseExample("out = open('/tmp/marks.txt', 'w')"),
    ),
    Cause(
        "open-permissions",
        "security",
        "lets every user write the file: give it a mode such as 0o600",
        CauseExample("import os\nos.chmod(path, 0o777)"),
    ),
    Cause(
        "unchecked-archive",
        "security",
        'unpacks an archive whose paths may lead anywhere: pass filter="data"',
        CauseExample("import tarfile\ntarfile.open(path).extractall()"),
    ),
    Cause(
        "debug-server",
        "security",
        "serves with the debugger on, which lets visitors run code: turn it off",
        CauseExample("from flask import Flask\napp = Flask(__name__)\napp.run(debug=True)"),
    ),
    Cause(
        "every-interface",
        "security",
        "listens on every network interface: bind to 127.0.0.1",
        CauseExample("app.run(host='0.0.0.0')"),
    ),
    Cause(
        "unescaped-html",
        "security",
        "puts text into a page without escaping it: escape it, or use an autoescaping template",
        CauseExample("page = '<h1>' + request.args['name'] + '</h1>'"),
        variants={
            "request-in-html": "puts a visitor's text into a page: escape it first",
        },
    ),
    Cause(
        "html-from-text",
        "security",
        "builds HTML out of values: escape them first",
        CauseExample("def heading(name):\n    return '<h1>' + name + '</h1>'"),
    ),
    Cause(
        "unchecked-destination",
        "security",
        "lets a visitor choose what `{name}` reaches: check it against what is allowed",
        CauseExample("text = open(request.args['file']).read()"),
    ),
    Cause(
        "path-traversal",
        "security",
        "opens a served folder's file by a name that may hold `..`: keep only its base name",
        CauseExample("def f(n):\n    return open('uploads/' + n)"),
    ),
    Cause(
        "xml-entities",
        "security",
        "parses XML with a parser that expands entities: use defusedxml",
        CauseExample("import xml.etree.ElementTree as ET\ntree = ET.parse(path)"),
    ),
    Cause(
        "external-entities",
        "security",
        "lets XML read other files: leave entities unresolved",
        CauseExample("p = etree.XMLParser(resolve_entities=True)"),
    ),
    Cause(
        "assert-as-guard",
        "security",
        "guards access with `assert`, which `python -O` removes: raise an exception",
        CauseExample("def drop(user):\n    assert user.is_admin"),
    ),
)
