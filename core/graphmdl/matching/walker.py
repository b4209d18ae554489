"""Walking the plan of one pattern where there may be very many ways to go, as at a hub.

It takes the same steps as the matcher and finds the same embeddings. But it passes over edges that are used
up, and from a dead end it jumps straight back to a vertex that had a part in it (conflict-directed
backjumping), so that it never tries all choices of a hub's leaves for a fault that lies elsewhere.
"""

import numpy as np

from graphmdl.arrays import Int32s, Int64s
from graphmdl.jit import Bundle, entry, kernel
from graphmdl.matching.catalogue import Catalogue, constraints
from graphmdl.matching.halting import Halt
from graphmdl.matching.host import NEIGHBOUR_BITS, NEIGHBOUR_MASK, Host, find_arc
from graphmdl.matching.indexed_graph import IndexedGraph
from graphmdl.matching.plans import CLOSE, EXTEND, ORDER, ROOT, Plans, add_plan_from
from graphmdl.model.items import MOST_VERTICES

NO_ITEM = -1
_BLAMED_REGISTERS = 62  # Later ones have no bit, and are always taken to be at fault.


class Walker(Bundle):
    """Call `follow`, then `first_from` for a vertex and `next_one` until either fails."""

    catalogue: Catalogue
    indexed: IndexedGraph
    host: Host
    halt: Halt
    plans: Plans
    left: Int32s  # Of each item: the copies that embeddings may use.

    count: int  # Of registers.
    depth: int  # The last one that is bound.
    holder: Int32s  # Of each vertex of the host: its register plus one.
    first_step: Int32s  # This and the rest are of each register.
    images: Int32s
    arcs: Int64s  # The next to try.
    last_keys: Int64s
    blamed: Int64s  # The registers whose images ruled out some of this one's,
    too_high: Int64s  # and those that did so as a lower bound only: a later, higher image cannot help.

    def __init__(self, catalogue: Catalogue, indexed: IndexedGraph, halt: Halt) -> None:
        self.catalogue, self.indexed, self.host, self.halt = catalogue, indexed, indexed.host, halt
        self.plans, self.left = Plans(catalogue.ledger), indexed.copies
        self.plans.leaves_last = True  # Or a hub's leaves would be blamed for holding what a branch wants.
        self.allocate(indexed.host.vertex_count, "holder")
        self.allocate(MOST_VERTICES + 1, "first_step", "images", "arcs", "last_keys", "blamed", "too_high")

    def make_room(self, pattern: int) -> None:
        self.plans.make_room(np.array([pattern], np.int32))


@entry
def follow(walker: Walker, pattern: int, start: int) -> None:
    """Look for this pattern from now on, starting at this vertex of it, or at the RAREST."""
    plans = walker.plans
    for step in range(plans.step_count):
        plans.steps[step].child = ROOT
    plans.step_count, plans.register_count = 1, 0
    add_plan_from(plans, pattern, constraints(walker.catalogue, pattern), start)
    walker.first_step[0], walker.count = 1, 1
    for step in range(1, plans.step_count):
        if plans.steps[step].action == EXTEND:
            walker.first_step[walker.count] = step
            walker.count += 1
    walker.first_step[walker.count] = plans.step_count


@kernel
def first_from(walker: Walker, vertex: int) -> bool:
    _back_to(walker, -1)
    walker.images[0] = vertex
    if not _holds(walker, 0, 1):
        return False
    walker.holder[vertex], walker.depth = 1, 0
    if walker.count == 1:
        return True
    _enter(walker, 1)
    return _walk(walker, 1)


@kernel
def next_one(walker: Walker) -> bool:
    """The next embedding from the same start. Edges may have been used up since the last one."""
    register = 0
    while register < walker.count - 1 and _holds(walker, register, walker.first_step[register]):
        register += 1
    for earlier in range(register + 1):
        walker.blamed[earlier] = -1
    _back_to(walker, register - 1)
    return _walk(walker, register)


@kernel
def image_of(walker: Walker, vertex: int) -> int:
    image: int = walker.images[walker.plans.registers[vertex]]
    return image


@kernel
def find_item(host: Host, vertex: int, kind: int, neighbour: int) -> int:
    key = kind << NEIGHBOUR_BITS | neighbour
    arc = find_arc(host, vertex, key)
    item: int = (
        host.arc_items[arc] if arc < host.first_arc[vertex + 1] and host.arc_keys[arc] == key else NO_ITEM
    )
    return item


@kernel
def _walk(walker: Walker, register: int) -> bool:
    while register > 0 and not walker.halt.raised:
        if _advance(walker, register):
            register += 1
            if register == walker.count:
                return True
            _enter(walker, register)
            continue
        blamed, too_high = walker.blamed[register], walker.too_high[register]
        register -= 1
        while 0 < register < _BLAMED_REGISTERS and not blamed >> register & 1:
            if too_high >> register & 1:
                blamed |= walker.blamed[register]
                too_high |= walker.too_high[register]
            register -= 1
        walker.blamed[register] |= blamed
        walker.too_high[register] |= too_high
        _back_to(walker, register - 1)
    return False


@kernel
def _enter(walker: Walker, register: int) -> None:
    """Find the arcs that the register may take, within the bounds that its ORDER steps set."""
    steps, images = walker.plans.steps, walker.images
    extension = steps[walker.first_step[register]]
    lowest, highest, blamed, too_high = 0, NEIGHBOUR_MASK, _bit(extension.anchor), 0
    for index in range(walker.first_step[register] + 1, walker.first_step[register + 1]):
        step = steps[index]
        if step.action == ORDER and step.other == register:
            lowest, too_high = max(lowest, images[step.anchor] + 1), too_high | _bit(step.anchor)
        elif step.action == ORDER:
            highest, blamed = min(highest, images[step.other]), blamed | _bit(step.other)
    kind = extension.kind << NEIGHBOUR_BITS
    walker.arcs[register] = find_arc(walker.host, images[extension.anchor], kind | lowest)
    walker.last_keys[register] = (kind | highest) - 1
    walker.blamed[register], walker.too_high[register] = blamed, too_high


@kernel
def _advance(walker: Walker, register: int) -> bool:
    """Bind the register to its next possible image."""
    host, first_step = walker.host, walker.first_step[register]
    anchor = walker.images[walker.plans.steps[first_step].anchor]
    for arc in range(walker.arcs[register], host.first_arc[anchor + 1]):
        key = host.arc_keys[arc]
        if key > walker.last_keys[register]:
            break
        is_copy = arc > host.first_arc[anchor] and host.arc_keys[arc - 1] == key
        if is_copy or not walker.left[host.arc_items[arc]]:
            continue
        vertex = walker.images[register] = key & NEIGHBOUR_MASK
        if _holds(walker, register, first_step + 1):
            if not walker.holder[vertex]:
                walker.holder[vertex], walker.arcs[register], walker.depth = register + 1, arc + 1, register
                return True
            walker.blamed[register] |= _bit(walker.holder[vertex] - 1)
    return False


@kernel
def _holds(walker: Walker, register: int, first_step: int) -> bool:
    """Whether the items that the register's steps want are there, and not used up."""
    for index in range(first_step, walker.first_step[register + 1]):
        step = walker.plans.steps[index]
        if step.action != ORDER:
            anchor, item = walker.images[step.anchor], NO_ITEM
            if walker.host.kinds_at[anchor] & step.needs:
                item = find_item(walker.host, anchor, step.kind, walker.images[step.other])
            if item == NO_ITEM or walker.left[item] <= step.parallel:
                if step.action == CLOSE:
                    walker.blamed[register] |= _bit(step.anchor) | _bit(step.other)
                return False
    return True


@kernel
def _back_to(walker: Walker, depth: int) -> None:
    while walker.depth > depth:
        walker.holder[walker.images[walker.depth]] = 0
        walker.depth -= 1


@kernel
def _bit(register: int) -> int:
    return 1 << register if register < _BLAMED_REGISTERS else 0
