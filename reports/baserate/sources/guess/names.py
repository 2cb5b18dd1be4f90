"""What a column's name says of its role, from the names that people and the common tools give."""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from baserate.count.spellings import words


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Whole names. They match without case, spaces or punctuation: `yTrue` and `Y True` are `y_true`.
_USUAL = {
    "time": "timestamp time ts datetime date day dt created_at scored_at predicted_at logged_at event_time "
    "event_timestamp event_date prediction_time prediction_timestamp prediction_date inference_time",
    "model": "model model_name model_id classifier detector",
    "version": "version model_version",
    "count": "n count counts n_rows freq frequency",
    "actual": "y_true actual actuals truth ground_truth gt true true_label true_labels actual_label "
    "true_class actual_class y_actual y_test gold gold_label gold_standard reference references",
    "predicted": "y_pred predicted prediction predictions pred preds predict p y_hat predicted_label "
    "predicted_labels pred_label predicted_class pred_class y_predicted prediction_label scored_labels "
    "decision flagged",
    "score": "score scores y_score probability probabilities prob probs proba y_prob y_proba pred_prob "
    "pred_proba pred_score predicted_probability predicted_score prediction_score model_score "
    "scored_probabilities confidence",
}
_COMMON_TRUTHS = "label labels class y target targets obs observed outcome"
USUAL_NAMES = _set(" ".join([*_USUAL.values(), _COMMON_TRUTHS]))

# Words that point to a role from within a longer name, as in `fraud_score`.
_HINTS = {
    "time": _set("at time timestamp date ts"),
    "model": _set("model"),
    "actual": _set("true truth groundtruth gt actual gold target expected observed real human correct"),
    "predicted": _set("pred preds predict predicted prediction predictions hat flagged decision inferred"),
    "score": _set("score scores prob probs proba probas probability probabilities confidence conf logit"),
}
# The same in other languages, where a word may not stand apart.
_TRANSLATIONS = {
    "predicted": re.compile(
        r"pr[eé]di(?:[kzç]|cci|t\b|ch)|pr[eé]vis[tãi]|vorhersage|voorspel|预测|預測|予測|예측"
    ),
    "actual": re.compile(r"verdader|tatsächlich|aktual|réel|真实|真實|实际|正解|실제"),
}
_LABEL_WORDS = _set("label labels class category answer outcome")
_ANSWER_WORDS = _set("output response result guess completion llm model classification estimate")
_OF_ERRORS = _set("correct incorrect error wrong match matched matches hit miss misclassified tp fp fn tn")
_OF_OTHER_THINGS = _set("time timestamp date at version latency ms count fold split source by reason")
_OF_NO_SCORE = _OF_ERRORS | _OF_OTHER_THINGS | _set("loss weight threshold actual gold")
_OF_CLASS_SCORES = _HINTS["score"] | _set(
    "p pr pred preds predicted prediction hat logits softmax likelihood"
)
_OF_MODELS = _set("model name id key ml llm")


class Strength(IntEnum):
    """How strongly a name points to a role."""

    RULED_OUT = -1
    NONE = 0
    FAINT = 1  # as `is_fraud` does to the truth, or `output` to the answer
    PLAIN = 2  # as `topic_label` does to the truth
    HINTED = 3  # as `true_topic`
    COMMON = 4  # as `label`, which some tools give to the answer
    USUAL = 5  # as `y_true`


_WHOLE = {role: _set(names.replace("_", "")) for role, names in _USUAL.items()}
_COMMON = _set(_COMMON_TRUTHS)
_ROLE_WORDS = _LABEL_WORDS.union(*_HINTS.values(), ["y", "is", "was", "p"])


@dataclass(frozen=True)
class Name:
    """A column's name."""

    text: str

    @cached_property
    def words(self) -> frozenset[str]:
        """Its words, in lower case."""
        return frozenset(map(_in_english, words(self.text)))

    @property
    def subject(self) -> frozenset[str]:
        """Its words that name no role: `churn` in both `churn` and `churn_pred`."""
        return self.words - _ROLE_WORDS

    def is_about(self, other: "Name") -> bool:
        """Whether both have the same subject."""
        return bool(self.subject) and self.subject == other.subject

    @property
    def may_be_the_answer(self) -> bool:
        """Whether it could as well be the model's label as the true one, as Hugging Face's `label` is."""
        return bool(self.words & _LABEL_WORDS - {"outcome"}) and self.points_to("predicted") >= Strength.NONE

    @property
    def says_confidence(self) -> bool:
        """Whether it calls its column a confidence."""
        return bool(self.words & {"confidence", "conf"})

    @property
    def says_class_score(self) -> bool:
        """Whether it makes a score's name of a class's, as `p_` and `.pred_` do."""
        return bool(self.words & _OF_CLASS_SCORES) and not self.words & _OF_NO_SCORE

    @property
    def says_truth(self) -> bool:
        """Whether it is about the truth and nothing else, as `true_` is before a class's name."""
        return bool(self.words & _HINTS["actual"]) and not self.says_class_score

    @property
    def says_if_right(self) -> bool:
        """Whether its column tells right answers from wrong ones, as `is_correct` does."""
        return bool(self.words & _OF_ERRORS) and not self.words & _LABEL_WORDS

    def points_to(self, role: str) -> Strength:
        """How strongly it points to a role, or whether it rules the role out."""
        if self._is(role):
            return Strength.USUAL
        if self._rules_out(role):
            return Strength.RULED_OUT
        if role == "actual" and self._joined in _COMMON:
            return Strength.COMMON
        if self.words & _HINTS.get(role, frozenset()):
            return Strength.HINTED
        if role == "actual" and self.words & _LABEL_WORDS:
            return Strength.PLAIN
        faint = {"actual": {"is"}, "predicted": _ANSWER_WORDS, "score": {"p"}}.get(role, set())
        return Strength.FAINT if self.words & faint else Strength.NONE

    def _rules_out(self, role: str) -> bool:
        if role == "model":
            return not self.words <= _OF_MODELS
        if role == "score":
            return bool(self.words & _OF_NO_SCORE)
        if role not in ("actual", "predicted"):
            return False
        if self.says_if_right or self.words & (_OF_OTHER_THINGS | _HINTS["score"]) or self._is("model"):
            return True
        if self._is("predicted") or self.words & _HINTS["predicted"]:
            return role == "actual"
        if role == "actual":
            return bool(self.words & {"model", "llm"})
        return (
            self._is("actual")
            or bool(self.words & _HINTS["actual"])
            or self._joined in _COMMON - _LABEL_WORDS
        )

    def _is(self, role: str) -> bool:
        return self._joined in _WHOLE[role]

    @cached_property
    def _joined(self) -> str:
        return "".join(words(self.text))


def _in_english(word: str) -> str:
    return next((english for english, pattern in _TRANSLATIONS.items() if pattern.search(word)), word)
