"""A user's own extractors, as the stored model tests/stored/own-extractor.joblib names them."""

from misstep.pipelines import Case, Exercise, Extractor, Submission, default_extractors


class Loops(Extractor):
    family = "loops"

    def measure(self, submission):
        return {"while": submission.code.count("while"), "for": submission.code.count("for")}


class Remembering(Extractor):
    """Keeps one of each public kind of object, whose classes have since moved."""

    family = "remembering"

    def fit(self, X, y=None):
        self.model_answer_ = Submission("print(1)", Exercise(examples=(Case("1", expected="1"),)))
        assert self.model_answer_.program.tree
        self.flow_ = default_extractors("static")[5].fit(["print([1][1])", "print([2][3])"])
        self.dry_run_ = default_extractors("dry-run")[-1]
        return super().fit(X, y)

    def measure(self, submission):
        return {"length": len(submission.code)}
