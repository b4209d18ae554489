"""Does `graphmdl diff` give each edit exactly its own counts, and does the report name it?

    GRAPHMDL_DATA=... python benchmarks/edits.py

Each trial edits the text of a public graph, mines both versions, and compares them through summary files.
The counts are the vertices added, removed and relabelled, and the edges added and removed.
"""

import argparse
import gzip
import html
import os
import re
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import graphmdl
from graphmdl.insight.diff import diff
from graphmdl_service.report import render_report

DATA = Path(os.environ["GRAPHMDL_DATA"])
NOBEL, MONDIAL = DATA / "kg/nobel/nobel.ttl.gz", DATA / "kg/mondial/mondial-europe.n3.gz"
TREEBANK = DATA / "ud/en_pud.conllu.gz"


class Trial(NamedTuple):
    name: str
    file: Path
    edit: Callable[[str], str]
    counts: tuple[int, ...]
    named: str  # What the report's section on changes must say.
    prepare: Callable[[str], str] = str  # What is done to the text before both versions are made.


def without_the_first_sentence(text: str) -> str:
    return text.partition("\n\n")[2]


def nameless(text: str) -> str:
    return re.sub("(?m)^#.*\n", "", text)


TRIALS = (
    Trial(
        "one birthplace",
        NOBEL,
        lambda text: re.sub(
            r"(?s)(<Pierre_Curie> +rdf:type.*?birthPlace +)<Paris>", r"\1<Basel>", text, count=1
        ),
        (0, 0, 0, 1, 1),
        '"Pierre Curie" -[birthPlace]-> City "Basel"',
    ),
    Trial(
        "every deathPlace",
        NOBEL,
        lambda text: re.sub(r"dbo:deathPlace +<[^>]*>", 'dbo:note "gone"', text),
        (0, 0, 0, 0, 1154),
        "-[deathPlace]-> City vanished",
    ),
    Trial(
        "a blank node in Mondial",
        MONDIAL,
        lambda text: text.replace(":hadPopulation ", ":hadPopulation [ a :PopulationCount; :value 1 ], ", 1),
        (1, 0, 0, 1, 0),
        '"Albania" -[hadPopulation]-> PopulationCount',
    ),
    Trial(
        "a blank node in the festival",
        Path(__file__).parents[1] / "examples/festival.ttl",
        lambda text: text.replace(":member ", ':member [ a :Musician ; :plays "bass" ], ', 1),
        (1, 0, 0, 1, 0),
        '"Copper Kites" -[member]-> Musician',
    ),
    Trial("the first sentence", TREEBANK, without_the_first_sentence, (0, 35, 0, 0, 34), "n01001011"),
    Trial(
        "the same, without sent_id",
        TREEBANK,
        without_the_first_sentence,
        (0, 35, 0, 0, 34),
        "1 graph removed",
        nameless,
    ),
)


def run(trial: Trial, folder: Path) -> None:
    content = trial.file.read_bytes()
    text = trial.prepare((gzip.decompress(content) if trial.file.suffix == ".gz" else content).decode())
    path, summaries = folder / trial.file.name.removesuffix(".gz"), []
    for version in text, trial.edit(text):
        path.write_text(version)
        graphmdl.mine(path).save(folder / "summary.json")
        summaries.append(graphmdl.read_summary(folder / "summary.json"))
    start = time.process_time()
    changes = diff(*summaries)
    seconds = time.process_time() - start
    vertices, edges = changes["vertices"], changes["edges"]
    counts = vertices["added"], vertices["removed"], vertices["relabelled"], edges["added"], edges["removed"]
    section = (
        render_report(summaries[1], diff=changes).partition('id="changes"')[2].partition("</section>")[0]
    )
    is_named = trial.named in " ".join(html.unescape(section).split())
    print(
        f"{trial.name:30}{counts!s:22}{'exact' if counts == trial.counts else 'WRONG':7}"
        f"{'named' if is_named else 'NOT NAMED':10}{len(changes['shapes']):4} shapes{seconds:6.2f} s",
        flush=True,
    )


def main() -> None:
    argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter).parse_args()
    with TemporaryDirectory() as folder:
        for trial in TRIALS:
            run(trial, Path(folder))


if __name__ == "__main__":
    main()
