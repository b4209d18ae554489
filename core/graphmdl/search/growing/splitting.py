"""Split: cut some embeddings of each pattern in two, which gives the table smaller patterns to try."""

from collections.abc import Iterator
from random import Random

import numpy as np

from graphmdl.model.cover import Block
from graphmdl.model.items import FIRST_SHIFT, SECOND_SHIFT, unpacked
from graphmdl.search.tuning import TUNING

Item = tuple[int, int, int]


def split(cover: list[Block], chance: float, random: Random) -> Iterator[Block]:
    """The cover, with each pattern split by this chance, at a random cut vertex."""
    for block in cover:
        halves = _halves(block, random) if random.random() < chance else None
        if halves is None:
            yield block
            continue
        usage = len(block.images)
        images = np.roll(block.images, random.randrange(usage), axis=0)
        count = max(2, int(TUNING.share_split * usage))
        for items in halves:
            vertices = sorted({vertex for item in items for vertex in item[:2]})
            number = {vertex: index for index, vertex in enumerate(vertices)}
            packed = [number[a] << FIRST_SHIFT | number[b] << SECOND_SHIFT | code for a, b, code in items]
            yield Block(np.array(packed), images[:count, vertices])
        if count < usage:
            yield Block(block.items, images[count:])


def _halves(block: Block, random: Random) -> tuple[list[Item], list[Item]] | None:
    """Cut off one branch at a random vertex. Both halves keep the labels of that vertex."""
    items = unpacked(block.items)
    links = [(first, second) for first, second, _ in items if first != second]
    if len(links) < 2:
        return None
    neighbours: list[list[int]] = [[] for _ in range(block.images.shape[1])]
    for first, second in links:
        neighbours[first].append(second)
        neighbours[second].append(first)
    joint = random.choice([vertex for vertex, others in enumerate(neighbours) if len(others) > 1])
    branch: set[int] = set()
    frontier = {random.choice(neighbours[joint])}
    while frontier:
        branch |= frontier
        frontier = {other for vertex in frontier for other in neighbours[vertex]} - branch - {joint}
    if len(branch) == len(neighbours) - 1:
        return None
    inside = [item for item in items if item[0] in branch or item[1] in branch]
    joint_labels = [item for item in items if item[0] == joint and item[2] & 1]
    return inside + joint_labels, [item for item in items if branch.isdisjoint(item[:2])]
