import itertools
import random

import pytest

from graphmdl.insight.earlier_shapes import folded_by_labels as fold
from graphmdl.insight.folding import Target, homomorphism
from graphmdl.model.pattern import Pattern


def maps_into(pattern, target, image):
    return all(
        set(labels) <= set(target.vertices[to]) for labels, to in zip(pattern.vertices, image, strict=True)
    ) and all((image[a], image[b], label) in target.edges for a, b, label in pattern.edges)


def smallest_image(pattern):
    """The slow twin: try every map of the pattern into itself."""
    count = len(pattern.vertices)
    maps = itertools.product(range(count), repeat=count)
    return min(len(set(image)) for image in maps if maps_into(pattern, pattern, image))


def random_pattern(rng):
    count, labels = rng.randint(2, 5), rng.choice(["a", "a", "ab"])
    pairs = [rng.sample([v, rng.randrange(v)], 2) for v in range(1, count)]
    pairs += [rng.sample(range(count), 2) for _ in range(rng.randrange(6))]
    pairs += [[rng.randrange(count)] * 2] * (rng.random() < 0.1)
    vertices = [rng.choice(["", "", "", "", "X", "XY"]) for _ in range(count)]
    return Pattern.of(vertices, [(a, b, rng.choice(labels)) for a, b in pairs], directed=True)


def both_ways(count, pairs):
    return Pattern.of([""] * count, [(*ends, "r") for a, b in pairs for ends in ((a, b), (b, a))], True)


def test_the_core_is_the_smallest_part_that_a_pattern_maps_into():
    rng, folded = random.Random(1), 0
    for _ in range(400):
        pattern = random_pattern(rng)
        core, onto = fold(pattern)
        assert maps_into(pattern, core, onto)
        assert len(core.vertices) == len(set(onto)) == smallest_image(pattern)
        assert fold(core)[0] == core
        folded += len(core.vertices) < len(pattern.vertices)
    assert 100 < folded < 350


def test_a_map_into_another_pattern_is_found_if_there_is_one():
    rng, found = random.Random(2), 0
    for _ in range(300):
        part, whole = random_pattern(rng), random_pattern(rng)
        allowed = [
            sum(1 << to for to, has in enumerate(whole.vertices) if set(needs) <= set(has))
            for needs in part.vertices
        ]
        image = homomorphism(part.edges, allowed, Target(whole.edges))
        maps = itertools.product(range(len(whole.vertices)), repeat=len(part.vertices))
        assert maps_into(part, whole, image) if image else not any(maps_into(part, whole, m) for m in maps)
        found += bool(image)
    assert 20 < found < 280


def test_a_six_cycle_folds_onto_a_three_cycle_although_no_single_vertex_can():
    cycles = [(v, (v + 1) % 3, "r") for v in range(3)] + [(3 + v, 3 + (v + 1) % 6, "r") for v in range(6)]
    pattern = Pattern.of([""] * 10, cycles + [(9, v, "s") for v in range(9)], directed=True)
    assert len(fold(pattern)[0].vertices) == 4


def test_direction_is_kept_and_equal_parallel_edges_become_one():
    path = Pattern.of([""] * 3, [(0, 1, "r"), (1, 2, "r")], directed=True)
    assert fold(path)[0] == path
    double = Pattern.of("AB", [(0, 1, "r")] * 2, directed=True)
    assert fold(double)[0] == Pattern.of("AB", [(0, 1, "r")], directed=True)


def test_an_undirected_ring_is_its_own_shape():
    ring = Pattern.of("CCCCCC", [(v, (v + 1) % 6, "1") for v in range(6)], directed=False)
    assert fold(ring)[0] == ring


PAIRS = list(itertools.combinations(range(15), 2))
SYMMETRIC = {
    "clique": (lambda: both_ways(24, itertools.combinations(range(24), 2)), 24),
    "odd antihole": (lambda: both_ways(15, [(a, b) for a, b in PAIRS if b - a not in (1, 14)]), 15),
    "joined pentagons": (
        lambda: both_ways(15, [(a, b) for a, b in PAIRS if a // 5 != b // 5 or b - a in (1, 4)]),
        15,
    ),
    "even ring": (lambda: both_ways(64, [(v, (v + 1) % 64) for v in range(64)]), 2),
    "odd ring": (lambda: both_ways(63, [(v, (v + 1) % 63) for v in range(63)]), 63),
    "binary tree": (lambda: Pattern.of([""] * 255, [((v - 1) // 2, v, "r") for v in range(1, 255)], True), 8),
}


@pytest.mark.parametrize("name", SYMMETRIC)
def test_symmetric_patterns_are_folded(name):
    make, size = SYMMETRIC[name]
    assert len(fold(make())[0].vertices) == size
