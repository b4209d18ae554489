"""Stratified cross-validation, with folds side by side."""

import signal
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing.pool import Pool, ThreadPool
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphmdl.arrays import Flags, Floats, Int64s
from graphmdl.errors import InputError
from graphmdl.learning.classifier import Classifier, distinct_classes
from graphmdl.learning.samples import members_where
from graphmdl.learning.tables import warm_up
from graphmdl.model.graph import Graph
from graphmdl.options import MiningOptions, Progress, Watch, thread_count
from graphmdl.spelling import option
from graphmdl.text import counted

# A small fold spends its time in Python, so it needs a process. A large one spends it in kernels.
_MOST_EDGES_FOR_PROCESSES = 200_000


@dataclass(frozen=True, eq=False)
class Validation:
    classes: NDArray[Any]
    counts: Int64s  # Of graphs, by repeat, fold, true class and predicted class.

    @property
    def confusion(self) -> Int64s:
        """Over all repeats: a row for each true class."""
        confusion: Int64s = self.counts.sum(axis=(0, 1))
        return confusion

    @property
    def class_sizes(self) -> Int64s:
        sizes: Int64s = self.counts[0].sum(axis=(0, 2))
        return sizes

    @property
    def fold_accuracies(self) -> Floats:
        """A row for each repeat."""
        accuracies: Floats = np.trace(self.counts, axis1=2, axis2=3) / self.counts.sum(axis=(2, 3))
        return accuracies

    @property
    def repeat_accuracies(self) -> Floats:
        accuracies: Floats = np.trace(self.counts.sum(axis=1), axis1=1, axis2=2) / self.class_sizes.sum()
        return accuracies

    @property
    def accuracy(self) -> float:
        return float(self.repeat_accuracies.mean())

    @property
    def baseline(self) -> float:
        """The accuracy of always naming the largest class."""
        return float(self.class_sizes.max() / self.class_sizes.sum())

    def as_json(self) -> dict[str, Any]:
        names, confusion = self.classes.tolist(), self.confusion
        return {
            "accuracy": self.accuracy,
            "baseline": self.baseline,
            "balanced_accuracy": float((confusion.diagonal() / confusion.sum(axis=1)).mean()),
            "deviation": float(self.fold_accuracies.std()),
            "graphs": int(self.class_sizes.sum()),
            "classes": dict(zip(names, self.class_sizes.tolist(), strict=True)),
            "folds": self.counts.shape[1],
            "repeats": self.counts.shape[0],
            "fold_accuracies": self.fold_accuracies.ravel().tolist(),
            "repeat_accuracies": self.repeat_accuracies.tolist(),
            "confusion": {
                name: dict(zip(names, row, strict=True))
                for name, row in zip(names, confusion.tolist(), strict=True)
            },
        }


def stratified_folds(member_classes: NDArray[Any], folds: int, random: np.random.Generator) -> Int64s:
    """The fold of each member. They are shuffled, and then dealt out class by class."""
    shuffled, fold_of = random.permutation(len(member_classes)), np.zeros(len(member_classes), np.int64)
    fold_of[shuffled[np.argsort(member_classes[shuffled], kind="stable")]] = np.arange(len(fold_of)) % folds
    return fold_of


def cross_validate(
    graph: Graph,
    member_classes: NDArray[Any],
    options: MiningOptions,
    *,
    folds: int = 10,
    repeats: int = 1,
    published: bool = False,
    watch: Watch | None = None,
) -> Validation:
    """Each fold is classified by tables that are learned from the other folds alone.

    `watch` only follows the progress: a validation has no result until it is complete.
    """
    if folds < 2 or repeats < 1:
        raise InputError("cross-validation takes at least 2 folds and 1 repeat")
    classes = distinct_classes(member_classes)
    truth = classes.searchsorted(member_classes)
    if (sizes := np.bincount(truth)).min() < folds:
        advice = f"set {option('folds')} to {sizes.min()}, or " if sizes.min() > 1 else ""
        raise InputError(
            f"the class {classes.tolist()[sizes.argmin()]!r} has {counted(sizes.min(), 'graph')}, "
            f"fewer than the {folds:,} folds: {advice}leave the class out"
        )
    random = np.random.default_rng(options.seed % (1 << 63))
    fold_of = [stratified_folds(truth, folds, random) for _ in range(repeats)]
    places = list(np.ndindex(repeats, folds))
    cores = thread_count(options.jobs)
    workers = min(cores, len(places))
    test = partial(held_out_bits, graph, truth, replace(options, jobs=cores // workers), published)
    counts, watch = np.zeros((repeats, folds, len(classes), len(classes)), np.int64), watch or Watch()
    warm_up(options)
    in_processes = workers > 1 and graph.edge_count <= _MOST_EDGES_FOR_PROCESSES
    with (
        Pool(workers, signal.signal, (signal.SIGINT, signal.SIG_IGN))
        if in_processes
        else ThreadPool(workers) as pool
    ):
        outcomes = pool.imap(test, (fold_of[repeat] == fold for repeat, fold in places))
        for done, ((repeat, fold), bits) in enumerate(zip(places, outcomes, strict=True), 1):
            np.add.at(counts[repeat, fold], (truth[fold_of[repeat] == fold], bits.argmin(axis=1)), 1)
            watch.on_progress(Progress("classifying", detail=f"{done:,} of {len(places):,} folds"))
    return Validation(classes, counts)


def held_out_bits(
    graph: Graph, truth: Int64s, options: MiningOptions, published: bool, is_tested: Flags
) -> Floats:
    """The bits of the tested members under tables that are learned from the others."""
    classifier = Classifier.learn(members_where(graph, ~is_tested), truth[~is_tested], options, published)
    return classifier.bits(members_where(graph, is_tested), options.jobs)
