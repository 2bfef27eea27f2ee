"""Scores on Task C, and on the 97 programs with experts' error sets, from the project page of PyMETA's authors."""

from dataclasses import dataclass

_NOT_KNOWN = "not known"


@dataclass(frozen=True)
class PublishedScore:
    """From `exact_match` on, the figures are those for the 97 programs. Both types here are part of metrics.json."""

    model: str
    split: str
    accuracy: float
    macro_f1: float
    overprediction: float | None = None
    exact_match: float | None = None
    sample_f1: float | None = None
    micro_f1: float | None = None
    set_macro_f1: float | None = None
    false_logic_error: float | None = None


@dataclass(frozen=True)
class PublishedChecks:
    """The paper's figures on its 97 programs that are no model's row in a table."""

    best_contains: float
    model: str
    disagreeing: int
    disagreeing_share: float
    entropy_inside: float
    entropy_outside: float


# The last figure is how many of the 45 programs with no Logic Error were given one.
PYMETA_SCORES = (
    PublishedScore("CodeBERT, fine-tuned", _NOT_KNOWN, 0.734, 0.452),
    PublishedScore("CodeLlama-7B, fine-tuned", _NOT_KNOWN, 0.917, 0.806),
    PublishedScore("GPT-3.5", _NOT_KNOWN, 0.403, 0.088, 0.928),
    PublishedScore("GPT-4o", _NOT_KNOWN, 0.715, 0.280, 0.572),
    PublishedScore("DeepSeek-V3", _NOT_KNOWN, 0.736, 0.291, 0.515),
    PublishedScore("Gemini 2.5 Pro", _NOT_KNOWN, 0.859, 0.719, 0.176),
    PublishedScore(
        "DeepSeek-V4-Pro", "v1.0 test (random)", 0.913, 0.875, 0.0989, 0.4433, 0.7873, 0.7844, 0.6406, 26 / 45
    ),
    PublishedScore("Claude Opus 5", _NOT_KNOWN, 0.933, 0.908, 0.0638, 0.4330, 0.7971, 0.7895, 0.6406, 22 / 45),
    PublishedScore(
        "Gemini 3.1 Pro Preview", _NOT_KNOWN, 0.921, 0.912, 0.0479, 47 / 97, 0.8106, 0.8051, 0.6737, 24 / 45
    ),
    PublishedScore("GPT-5.5", _NOT_KNOWN, 0.938, 0.938, 0.0418, 0.4742, 0.8084, 0.8094, 0.7022, 21 / 45),
)
PYMETA_CHECKS = PublishedChecks(
    best_contains=0.818,
    model="CodeBERT, fine-tuned",
    disagreeing=40,
    disagreeing_share=0.5,
    entropy_inside=0.25,
    entropy_outside=0.84,
)
