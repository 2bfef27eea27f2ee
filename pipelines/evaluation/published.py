"""Task C scores from the project page of PyMETA's authors."""

from misstep.pipelines.evaluation.results import PublishedScore

_NOT_KNOWN = "not known"

PYMETA_SCORES = (
    PublishedScore("CodeBERT, fine-tuned", _NOT_KNOWN, 0.734, 0.452),
    PublishedScore("CodeLlama-7B, fine-tuned", _NOT_KNOWN, 0.917, 0.806),
    PublishedScore("GPT-3.5", _NOT_KNOWN, 0.403, 0.088, 0.928),
    PublishedScore("GPT-4o", _NOT_KNOWN, 0.715, 0.280, 0.572),
    PublishedScore("DeepSeek-V3", _NOT_KNOWN, 0.736, 0.291, 0.515),
    PublishedScore("Gemini 2.5 Pro", _NOT_KNOWN, 0.859, 0.719, 0.176),
    PublishedScore("DeepSeek-V4-Pro", "v1.0 test (random)", 0.913, 0.875, 0.0989, 0.443),
    PublishedScore("Claude Opus 5", _NOT_KNOWN, 0.933, 0.908, 0.0638, 0.433),
    PublishedScore("Gemini 3.1 Pro Preview", _NOT_KNOWN, 0.921, 0.912, 0.0479, 0.485),
    PublishedScore("GPT-5.5", _NOT_KNOWN, 0.938, 0.938, 0.0418, 0.474),
)
