"""scikit-learn's ensembles number the classes before they fit their parts."""

import pickle

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.model_selection import GroupKFold, cross_val_predict
from small_course import course

from misstep.pipelines import ErrorClassifier, InputError
from misstep.pipelines.data.load import from_frame
from misstep.pipelines.model.taxonomy import PYMETA

TABLE = course()
PROGRAMS, LABELS = from_frame(TABLE).submissions(), TABLE["all_errortype2"].to_numpy()
QUICK = ErrorClassifier("static", quick=True)
NEW, WANTED = ["print(x)", "print((1)"], ["NameError", "SyntaxError"]


@pytest.mark.parametrize("voting", ["hard", "soft"])
def test_it_votes(voting):
    voters = [("ours", QUICK), ("prior", DummyClassifier())]
    ensemble = VotingClassifier(voters, voting=voting, weights=[2, 1]).fit(PROGRAMS, LABELS)
    assert list(pickle.loads(pickle.dumps(ensemble)).predict(NEW)) == WANTED


def test_it_stacks():
    assert list(StackingClassifier([("ours", QUICK)], cv=2).fit(PROGRAMS, LABELS).predict(NEW)) == WANTED


def test_probabilities_out_of_fold_agree_with_the_named_predictions():
    folds = {"groups": TABLE["questionId"], "cv": GroupKFold(2)}
    probabilities = cross_val_predict(QUICK, TABLE, LABELS, method="predict_proba", **folds)
    named = cross_val_predict(QUICK, TABLE, LABELS, **folds)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    likeliest = np.unique(LABELS)[probabilities.argmax(axis=1)]
    assert list(map(PYMETA.find, likeliest)) == list(named)


def test_there_may_be_more_numbers_than_leaves():
    numbers = np.unique(LABELS, return_inverse=True)[1] * 10 + np.arange(len(LABELS)) // 7 % 3
    model = ErrorClassifier("static", quick=True).fit(PROGRAMS, numbers)
    assert model.classes_.tolist() == sorted(set(numbers)) and len(model.classes_) == 18
    assert np.unique(LABELS)[model.predict(NEW) // 10].tolist() == WANTED
    assert 0 < model.score(PROGRAMS, numbers) < 1
    with pytest.raises(InputError, match="fitted on numbers"):
        model.predict(NEW, level="a")
