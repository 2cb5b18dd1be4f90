"""The columns of a one-off report that the user did not name: guessed, or left unused."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from baserate import formatting as fmt
from baserate import urls
from baserate.config.fields import as_list, checked_encoding
from baserate.config.options import OPTIONS, as_flags
from baserate.count.plan import Plan
from baserate.count.spellings import plain_label
from baserate.data.inputs import Unused
from baserate.errors import BaserateError, SourceError, UsageError
from baserate.pipeline.one_off.questions import check_is_classification, question, which
from baserate.sources.files.formats.table import fold
from baserate.sources.files.listing.cache import temporary_cache
from baserate.sources.files.listing.search import find_files
from baserate.sources.files.log_file import LogFile
from baserate.sources.files.sampling import Sampler
from baserate.sources.guess import labels
from baserate.sources.guess.columns import Column
from baserate.sources.guess.families import FEWEST_CLASSES, by_spelling
from baserate.sources.guess.names import Name
from baserate.sources.guess.roles import MEANINGS, Known, Survey
from baserate.sources.guess.survey import survey
from baserate.sources.guess.tags import first_tags
from baserate.sources.guess.unused import likely_roles
from baserate.store.connection import Store
from baserate.store.state import load_state

_MOST_UNUSED = 5
_ANSWERS = {"predicted", "score", "class_score"}
_OF_ONE_SCORE = {"threshold", "segment_scores"}
_LOOKS_LIKE = {"model": "the model's name", "count": "a count of rows", "predicted": "a prediction"}


@dataclass
class ColumnFinder:
    """Looks at the log of a one-off report, for what the user's options leave open."""

    store: Store
    data: list[Path] | pd.DataFrame
    options: Mapping[str, Any]
    _found: Survey | None = None

    def with_guesses(self) -> dict[str, Any]:
        """The options with the columns that leave no doubt. Once the truth and the answer are named, nothing
        is guessed. Raises if either of those cannot be told."""
        options = dict(self.options)
        if "targets" in options or ("actual" in options and options.keys() & _ANSWERS):
            return options
        found = self._found = self._survey()
        truth = found.known.truth
        if "actual" not in options:
            check_is_classification(found)
        guessed = {role: name for role, name in found.roles.items() if role not in found.hunches}
        guessed |= {"actual": truth.name} if truth else {}
        guessed |= {"positive": found.positive} if found.positive and "score" in guessed else {}
        if self._has_a_column_a_model:  # one column of these cannot serve them all
            guessed = {
                role: guessed[role] for role in guessed.keys() - {"model", "score", "confidence", "positive"}
            }
        options = guessed | options
        # Of several columns that could be the answer, the scores do not settle which is.
        if found.sure_class_scores and not found.doubts.get("predicted", [])[1:]:
            options.setdefault("class_score", found.sure_class_scores.names)
        if derived := {name: sql for name, sql in found.derived().items() if name in guessed.values()}:
            options["derive"] = {**options.get("derive", {}), **derived}
        if "actual" not in options or not options.keys() & _ANSWERS:
            raise question(found, "predicted" if "actual" in options else "actual")
        return options

    def notes(self) -> list[str]:
        """What a reader should know of the guesses."""
        return [self._found.warning] if self._found and self._found.warning else []

    def unused(self, plan: Plan) -> list[Unused]:
        """The columns that look like a model, a count or a prediction, and that the plan does not use."""
        settings = [*(role.column for role in plan.roles), plan.log.where or "", *plan.log.derived.values()]
        used = fold(" ".join(settings))
        free = [
            c for c in self._columns(plan) if not re.search(rf"(?<!\w){re.escape(fold(c.name))}(?!\w)", used)
        ]
        roles = dict(likely_roles(free))
        if self._found:
            doubts = {name: role for role, names in self._found.doubts.items() for name in names}
            roles |= {c.name: doubts[c.name] for c in free if doubts.get(c.name) in OPTIONS}
        single = [each for name, role in roles.items() for each in _mention(name, role, plan)]
        return [*self._unused_class_scores(plan, free), *single][:_MOST_UNUSED]

    def _unused_class_scores(self, plan: Plan, free: list[Column]) -> Iterator[Unused]:
        if plan.columns.class_scores or plan.tasks.has_tags or "score" in self.options:
            return
        found = self._found or self._survey_for_class_scores(plan, free)
        if found and (scores := found.class_scores):
            flags = as_flags("class_score", scores.names)
            if "predicted" not in self.options and "predicted" in found.roles:
                flags += f" {as_flags('predicted', [found.roles['predicted']])}"
            meaning = f"one of {len(scores.names)} scores, one for each class"
            doubt = "" if scores.is_sure else " (check each column's class)"
            yield Unused(next(iter(scores.names.values())), "class_score", meaning + doubt, flags)

    def _survey_for_class_scores(self, plan: Plan, free: list[Column]) -> Survey | None:
        """Rows are sampled only if the count found several classes, and a name suggests a score or one."""
        classes = load_state(self.store, plan.name).names
        spellings = by_spelling(classes)
        if len(classes) >= FEWEST_CLASSES and any(
            each.naming.says_class_score or plain_label(each.name) in spellings for each in free
        ):
            with suppress(BaserateError):
                return self._survey()
        return None

    def _survey(self) -> Survey:
        names, rows = self._sampler.sample(self._log)
        truth = self._truth_apart(names) if "labels" in self.options else None
        if not rows:
            raise SourceError(f"{self._name} has no rows to count. Check that this is the right file.")
        return survey(names, rows, self._known(names, truth))

    def _columns(self, plan: Plan) -> list[Column]:
        if self._found:
            return list(self._found.columns.values())
        sampler = replace(self._sampler, named=[role.column for role in plan.roles])
        with suppress(BaserateError):  # the count has read the log, and has said what there was to say
            return [Column.of(*each) for each in sampler.first_values(self._log).items()]
        return []

    def _known(self, names: list[str], truth: Column | None) -> Known:
        spelled = {fold(name): name for name in names}
        named = {
            option: [spelled.get(fold(name), name) for name in columns]
            for option, columns in self._named.items()
        }
        by_class = self.options["class_score"] if "class_score" in named else ()
        return Known(
            roles={
                role: named[role][0]
                for role in MEANINGS.keys() & named.keys()
                if role != "actual" or not truth
            },
            taken={name for option, own in named.items() for name in own if option != "actual" or not truth},
            positive=None if (given := self.options.get("positive")) is None else str(given),
            has_threshold="threshold" in self.options,
            truth=truth,
            class_scores=dict(zip(map(str, by_class), named.get("class_score", ()), strict=False)),
            needs_one_score=self._needs_one_score,
            has_tags=bool(self.options.get("multi_label")),
        )

    def _truth_apart(self, in_log: list[str]) -> Column:
        """The column of the label files that holds the truth. `in_log` are the names of the log's columns."""
        names, rows = replace(self._sampler, sheet=None, derived={}).sample(
            self._files(self.options["labels"], "labels")
        )
        columns = {fold(name): Column.of(name, [row[i] for row in rows]) for i, name in enumerate(names)}
        if (given := self.options.get("actual")) is not None:
            return columns.get(fold(str(given))) or Column(str(given), [])
        free = [column for name, column in columns.items() if name != fold(str(self.options["id"]))]
        free = list(map(first_tags, free)) if self.options.get("multi_label") else free
        fitting = labels.truths_apart(free, list(map(Name, in_log)))
        if len(fitting) != 1:
            raise which("actual", [column.name for column in fitting or free] or names, " of the labels")
        return fitting[0]

    @property
    def _named(self) -> dict[str, list[str]]:
        """The columns that each option names."""
        given = {
            name: as_list(value) for name, value in self.options.items() if OPTIONS[name].metavar == "COLUMN"
        }
        given |= {name: self.options.get(name, {}) for name in ("costs", "class_score")}
        return {
            option: list(map(str, value.values() if isinstance(value, Mapping) else value))
            for option, value in given.items()
            if value and isinstance(value, list | tuple | Mapping)
        }

    @property
    def _has_a_column_a_model(self) -> bool:
        given = (self.options.get(role) for role in ("predicted", "score"))
        return any(
            isinstance(each, Mapping) or (isinstance(each, list | tuple) and each[1:]) for each in given
        )

    @property
    def _needs_one_score(self) -> bool:
        strata = as_list(self.options.get("sampled_by", []))
        is_by_score = isinstance(strata, list | tuple) and "score" in strata
        return is_by_score or self._has_a_column_a_model or bool(self.options.keys() & _OF_ONE_SCORE)

    @property
    def _sampler(self) -> Sampler:
        encoding = checked_encoding(self.options.get("encoding"))
        named = [name for columns in self._named.values() for name in columns]
        sheet, time, date_format = (self.options.get(name) for name in ("sheet", "time", "date_format"))
        derived = self.options.get("derive", {})
        return Sampler(self.store.db, self.store.scratch, sheet, encoding, named, derived, time, date_format)

    @cached_property
    def _log(self) -> list[LogFile] | pd.DataFrame:
        if isinstance(self.data, pd.DataFrame):
            return self.data
        apart = find_files(self.options.get("labels", []), temporary_cache(self.store.scratch))[0]
        return self._files(self.data, None, [file.path for file in apart])

    @property
    def _name(self) -> str:
        paths = [Path("DataFrame")] if isinstance(self.data, pd.DataFrame) else self.data
        return fmt.listing(fmt.name(path.name) for path in paths)

    def _files(self, patterns: list[Path], key: str | None, others: Sequence[Path] = ()) -> list[LogFile]:
        if not (files := find_files(patterns, temporary_cache(self.store.scratch), others)[0]):
            names = fmt.listing(fmt.name(urls.as_text(path), 300) for path in patterns)
            raise UsageError(f"no file matches {names}. Check the path.", key=key)
        return files


def _mention(column: str, role: str, plan: Plan) -> Iterator[Unused]:
    """Nothing, if the role is taken and there can be only one such column."""
    columns, values = plan.columns, [column]
    if role == "predicted":
        given = columns.predicted
        if given and not (
            columns.model or columns.scored or columns.class_scores
        ):  # then they can be compared
            values = [*(given.values() if isinstance(given, dict) else [given]), column]
    elif getattr(columns, role) or (role == "model" and columns.models):
        return
    yield Unused(column, role, _LOOKS_LIKE.get(role, MEANINGS[role]), as_flags(role, values))
