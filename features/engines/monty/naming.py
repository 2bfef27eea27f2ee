"""Gives Monty's objects, and our stand-ins, the names that CPython shows for them."""

import re

from misstep.features.engines.monty.rewrite import Script

_SHORT_ADDRESS = re.compile(r"(?<= at 0x)[0-9a-f]+(?=>)")
_ADDRESS = "7f0000000000"


def as_cpython_prints(output: str, script: Script) -> str:
    if " at 0x" not in output:
        return output
    for ours, real in _stand_ins(script).items():
        output = output.replace(f"<{ours} object", f"<{real} object" + " <genexpr>" * (real == "generator"))
    if len(script.methods) == 1 and "lambda" not in script.words:
        output = output.replace("<function <lambda>", f"<{script.methods[0]}")
    return _SHORT_ADDRESS.sub(_ADDRESS, output)


def as_cpython_says(message: str, script: Script) -> str:
    for ours, real in _stand_ins(script).items():
        message = message.replace(f"'{ours}'", f"'{real}'")
    return message.replace("_m_", "")


def _stand_ins(script: Script) -> dict[str, str]:
    """The types that can only be standing in for one other type in this program."""
    words, names = script.words, {}
    if "_m_lazy" in words and "chain" not in words:
        names["itertools.chain"] = "generator"
    if "reversed" in words and "iter" not in words:
        names["list_iterator"] = "reversed"
    if len(mapping := words & {"map", "zip", "enumerate"}) == 1:
        [names["map"]] = mapping
    return names
