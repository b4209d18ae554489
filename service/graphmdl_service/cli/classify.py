"""The `classify` command."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphmdl.errors import InputError
from graphmdl.formats.options import ReadOptions
from graphmdl.options import MAX_CANDIDATES, MiningOptions
from graphmdl.text import plain
from graphmdl_service.cli.candidates import MaxCandidates
from graphmdl_service.cli.groups import with_options
from graphmdl_service.cli.progress import showing_progress
from graphmdl_service.cli.reading import read_files, reading_options, view_options
from graphmdl_service.cli.terminal import print_json, print_table, tell

if TYPE_CHECKING:
    from graphmdl.model.graph import Graph
    from graphmdl.model.view import View

_SUMS = {"class_bits": "the class", "size_bits": "its size", "port_count_bits": "its number of ports"}


def table_options(
    seed: Annotated[
        int, typer.Option(metavar="N", help="The same seed gives the same folds and result.")
    ] = 0,
    jobs: Annotated[int | None, typer.Option(metavar="N", help="Threads. Default: all cores.")] = None,
    max_vertices: Annotated[int | None, typer.Option(metavar="N", help="Of a pattern. Default: 64.")] = None,
    min_support: Annotated[
        str | None, typer.Option(metavar="20%", help="Select among each class's frequent subgraphs.")
    ] = None,
    max_candidates: MaxCandidates = MAX_CANDIDATES,
) -> MiningOptions:
    return MiningOptions(
        seed, jobs, max_vertices=max_vertices, min_support=min_support, max_candidates=max_candidates
    )


@with_options(options=table_options, reading=reading_options, view=view_options)
def classify(
    inputs: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", help="One that holds classes, or one for each class.")
    ],
    options: MiningOptions,
    reading: ReadOptions,
    view: "View",
    folds: Annotated[int, typer.Option(min=2, metavar="N", help="Stratified folds.")] = 10,
    repeats: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Each with other folds.")] = 1,
    predict: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Learn from all of INPUT, and classify these graphs.")
    ] = None,
    explain: Annotated[
        str | None, typer.Option(metavar="MEMBER", help="Show one graph's cover and bits under each class.")
    ] = None,
    published: Annotated[
        bool, typer.Option("--published", help="Give each class only its own patterns, as in the paper.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Classify graphs by the class that describes them best: cross-validate, predict or explain."""
    from graphmdl.formats.member_names import member_names
    from graphmdl.learning import explanation, samples
    from graphmdl.learning.classifier import Classifier
    from graphmdl.learning.known_labels import KnownLabels
    from graphmdl.learning.validation import cross_validate

    graph = read_classes(inputs, reading, view)
    new, about = view.apply(read_files([predict], reading)) if predict else None, {}
    if new and (warning := KnownLabels.of(graph).warning(new)):
        tell(f"{predict}: {warning}")
    if explain is not None:
        new = samples.only_member(new or graph, explain)
        explain = member_names(new)[0]
        about = {"member": explain, "class": new.classes.get(explain)}
    training, classes = samples.with_classes(graph, without=None if predict else explain)
    with showing_progress(stoppable=False) as watch:
        if new is None:
            show, result = (
                _print_validation,
                cross_validate(
                    training, classes, options, folds=folds, repeats=repeats, published=published, watch=watch
                ).as_json(),
            )
        else:
            classifier = Classifier.learn(training, classes, options, published, watch)
            if about:
                show, result = _print_explanation, about | explanation.explain(classifier, new).as_json()
            else:
                show, result = _print_predictions, {"predictions": classifier.records(new, options.jobs)}
    (print_json if as_json else show)(result)


def read_classes(inputs: Sequence[Path], reading: ReadOptions, view: "View") -> "Graph":
    from graphmdl.learning.samples import collection_of_classes

    if len(inputs) == 1:
        graph = view.apply(read_files(inputs, reading))
        if not graph.classes:
            raise InputError(
                f"{inputs[0]} holds no classes: give one input for each class, "
                "a TUDataset with graph labels, or molecules with --class-column"
            )
        if unlabelled := graph.member_count - len(graph.classes):
            tell(f"graphs with no class, which are left out of learning: {unlabelled:,}")
        return graph
    if len({path.resolve() for path in inputs}) < len(inputs):
        raise InputError("an input is given twice: each stands for one class")
    stems = [path.name.partition(".")[0] for path in inputs]
    names = stems if all(stems) and len(set(stems)) == len(stems) else list(map(str, inputs))
    graphs = [read_files([path], reading) for path in inputs]
    for path, graph in zip(inputs, graphs, strict=True):
        if len(set(graph.classes.values())) > 1 and reading.class_column != "":
            raise InputError(
                f"{path} holds classes of its own: give it alone, or make it one class with --class-column ''"
            )
    return view.apply(collection_of_classes(dict(zip(names, graphs, strict=True))))


def _print_validation(result: Mapping[str, Any]) -> None:
    repeats = f"{result['repeats']} × " * (result["repeats"] > 1)
    spread = f"± {result['deviation']:.1%} over {repeats}{result['folds']} folds"
    print(f"accuracy  {result['accuracy']:.1%} {spread} of {result['graphs']:,} graphs")
    print(f"baseline  {result['baseline']:.1%}, by always naming the largest class\n")
    rows = (
        [
            name,
            f"{result['classes'][name]:,}",
            *(f"{count / sum(row.values()):.1%}" for count in row.values()),
        ]
        for name, row in result["confusion"].items()
    )
    print_table(["class", "graphs", *(f"taken for {plain(name)}" for name in result["classes"])], rows)


def _print_predictions(result: Mapping[str, Any]) -> None:
    records = result["predictions"]
    rows = (
        [each["member"], each["predicted"], *map("{:.1f}".format, each["bits"].values())] for each in records
    )
    print_table(["member", "predicted", *(f"bits as {plain(name)}" for name in records[0]["bits"])], rows)


def _print_explanation(result: Mapping[str, Any]) -> None:
    """A line for each embedding, with a dash under each class whose cover lacks it."""
    from collections import Counter

    covers, known = result["covers"], f" Its class is {result['class']}." * (result["class"] is not None)
    print(
        plain(
            f"{result['member']} is taken for {result['predicted']}, by {result['margin']:.1f} bits.{known}"
        )
    )
    print()
    lines: dict[tuple[Any, ...], list[str]] = {}
    for column, cover in enumerate(covers.values()):
        seen: Counter[tuple[Any, ...]] = Counter()  # Parallel edges let a cover use one tuple again.
        for each in cover["embeddings"]:
            seen[key := (each["pattern"]["key"], each["vertices"])] += 1
            where = " ".join(id.removeprefix(f"{result['member']}:") for id in each["vertices"])
            line = lines.setdefault(
                (key, seen[key]), [*"-" * len(covers), f"{each['description']}  at {where}"]
            )
            line[column] = f"{each['bits']:.1f}"
    sums = [
        [*(f"{cover[field]:.1f}" for cover in covers.values()), words]
        for field, words in (_SUMS | {"bits": "in all"}).items()
        if any(cover[field] for cover in covers.values())
    ]
    print_table([*(f"bits as {plain(name)}" for name in covers), "for"], [*lines.values(), *sums])
