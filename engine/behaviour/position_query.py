"""Chooses a position: generate, filter, score, run the costly tests on the best first, fall back."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np

from defilade.engine.arrays import Floats, Ints, Vec3
from defilade.engine.behaviour.names import name_of
from defilade.engine.errors import InputError
from defilade.engine.plain_data import saved_as
from defilade.engine.vectors import as_vec3
from defilade.engine.wording import counted

C = TypeVar("C")
F = TypeVar("F", bound=Callable[..., Any])


@saved_as("Candidates")
@dataclass(slots=True)
class Candidates:
    ids: Ints  # of cover spots or cells, as the generator chooses
    positions: Floats
    notes: dict[str, Any] = field(default_factory=dict)  # arrays that one term leaves for the next

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: Ints) -> Candidates:
        notes = {name: values[rows] for name, values in self.notes.items()}
        if type(rows) is np.ndarray and rows.dtype.kind == "i":  # then `take` does the same, and sooner
            return Candidates(self.ids[rows], self.positions.take(rows, 0), notes)
        return Candidates(self.ids[rows], self.positions[rows], notes)


# Given all the candidates at once, a test returns a flag for each and a term a score, usually 0 to 1.
Term: TypeAlias = Callable[[C, Candidates], Any]


def costly(term: F) -> F:
    """Mark a test or term that casts rays or plans paths, so that only the best candidates meet it."""
    term.costly = True  # type: ignore[attr-defined]
    return term


@dataclass(frozen=True, slots=True)
class Verdict:
    id: int
    position: Vec3
    score: float | None
    terms: dict[str, float]  # weighted
    outcome: str  # "chosen", "outscored", "not tested", or "failed NAME"


@saved_as("QueryResult")
@dataclass(slots=True)
class QueryResult:
    name: str
    candidates: Candidates
    tests: list[str]
    failed: Ints  # for each candidate, an index into `tests`; -1 if it passed all; -2 if not tested
    terms: dict[str, tuple[Ints, Floats]]  # the rows that each term scored, and its weighted scores
    best: int = -1  # the row of the winner
    score: float = 0.0
    notes: dict[str, Any] = field(default_factory=dict)  # the winner's
    earlier: QueryResult | None = None  # the query that found nothing and fell back to this one

    @property
    def found(self) -> bool:
        return self.best >= 0

    @property
    def id(self) -> int | None:
        return int(self.candidates.ids[self.best]) if self.found else None

    @property
    def position(self) -> Vec3 | None:
        return as_vec3(self.candidates.positions[self.best]) if self.found else None

    def explain(self) -> list[Verdict]:
        """Every candidate: the winner, then by score, then the rejected."""
        terms: list[dict[str, float]] = [{} for _ in range(len(self.candidates))]
        for name, (rows, scores) in self.terms.items():
            for row, score in zip(rows.tolist(), scores.tolist(), strict=True):
                terms[row][name] = score
        ranked = []
        for row, failed in enumerate(self.failed.tolist()):
            rank = 0 if row == self.best else 3 if failed >= 0 else -failed
            outcome = (
                ("chosen", "outscored", "not tested")[rank] if rank < 3 else f"failed {self.tests[failed]}"
            )
            total = sum(terms[row].values()) if terms[row] else None
            spot, position = int(self.candidates.ids[row]), as_vec3(self.candidates.positions[row])
            ranked.append((rank, -(total or 0), row, Verdict(spot, position, total, terms[row], outcome)))
        return [verdict for *_, verdict in sorted(ranked)]


@dataclass(frozen=True)
class PositionQuery(Generic[C]):
    generate: Callable[[C], Candidates]
    require: Sequence[Term[C]] = ()
    prefer: Mapping[Term[C], float] = field(default_factory=dict)
    fallback: PositionQuery[C] | None = None
    name: str = "position"
    batch: int = 12  # candidates that meet the costly tests together
    most_tested: int = 48

    def plus(
        self, require: Sequence[Term[C]] = (), prefer: Mapping[Term[C], float] | None = None
    ) -> PositionQuery[C]:
        """This query and its fallbacks, with more tests and terms or other weights."""
        return dataclasses.replace(
            self,
            require=[*self.require, *require],
            prefer={**self.prefer, **(prefer or {})},
            fallback=self.fallback and self.fallback.plus(require, prefer),
        )

    def run(self, context: C, earlier: QueryResult | None = None) -> QueryResult:
        candidates = self.generate(context)
        rows = np.arange(len(candidates.ids))
        result = QueryResult(self.name, candidates, self._test_names, rows.copy(), {}, earlier=earlier)
        rows, kept, scores = self._judge(context, result, rows, candidates, False)
        ranking = (-scores).argsort(kind="stable")[: self.most_tested]
        for start in range(0, len(ranking), self.batch):
            chosen = ranking[start : start + self.batch]
            passed, finalists, more = self._judge(context, result, rows[chosen], kept.take(chosen), True)
            if len(passed):
                totals = scores[rows.searchsorted(passed)] + more
                winner = int(totals.argmax())
                result.failed[passed] = -1
                result.best, result.score = int(passed[winner]), float(totals[winner])
                if math.isnan(result.score):
                    raise _not_a_number(result)
                result.notes = {name: values[winner].tolist() for name, values in finalists.notes.items()}
                return result
        return self.fallback.run(context, result) if self.fallback else result

    @cached_property
    def _test_names(self) -> list[str]:
        return _distinct_names(self.require)

    @cached_property
    def _stages(self) -> dict[bool, tuple[list[tuple[int, Term[C]]], list[tuple[str, Term[C], float]]]]:
        """The numbered tests and the named, weighted terms, by whether they are costly."""
        terms = list(zip(_distinct_names(self.prefer), self.prefer.items(), strict=True))
        return {
            stage: (
                [(number, test) for number, test in enumerate(self.require) if _is_costly(test) == stage],
                [(name, term, float(weight)) for name, (term, weight) in terms if _is_costly(term) == stage],
            )
            for stage in (False, True)
        }

    def _judge(
        self, context: C, result: QueryResult, rows: Ints, candidates: Candidates, is_costly: bool
    ) -> tuple[Ints, Candidates, Floats]:
        """Apply the cheap or the costly tests, and score those that pass."""
        tests, terms = self._stages[is_costly]
        for number, test in tests:
            if len(rows):
                passes = np.asarray(test(context, candidates), bool)
                if passes.shape != rows.shape:
                    passes = _for_each(rows, passes, result.tests[number])
                keep = passes.nonzero()[0]
                if len(keep) < len(rows):
                    result.failed[rows] = number  # those that pass are put right below
                    rows, candidates = rows[keep], candidates.take(keep)
        result.failed[rows] = -2
        total = np.zeros(len(rows))
        for name, term, weight in terms if len(rows) else ():
            scores = np.multiply(term(context, candidates), weight)
            if scores.shape != rows.shape:
                scores = _for_each(rows, scores, name)
            result.terms[name] = (rows, scores)
            total += scores
        return rows, candidates, total


def _is_costly(term: object) -> bool:
    return hasattr(term, "costly") or (isinstance(term, partial) and _is_costly(term.func))


def _distinct_names(terms: Iterable[object]) -> list[str]:
    names = [name_of(term) for term in terms]
    counts = (names[: index + 1].count(name) for index, name in enumerate(names))
    return [name if count == 1 else f"{name} {count}" for name, count in zip(names, counts, strict=True)]


def _for_each(rows: Ints, answer: Any, name: str) -> Any:
    if answer.shape:
        raise InputError(
            f'"{name}" gave an array of shape {answer.shape} for {counted(len(rows), "candidate")}. '
            "Return one value for each, or one for all."
        )
    return np.full(len(rows), answer)


def _not_a_number(result: QueryResult) -> InputError:
    name = next((name for name, (_, scores) in result.terms.items() if np.isnan(scores).any()), result.name)
    return InputError(f'"{name}" scored a candidate as NaN. Return a number for each.')
