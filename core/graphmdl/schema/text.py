"""A schema as a page of text."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from graphmdl.schema import wording
from graphmdl.schema.records import Kind, Link, Rule, Schema

_WIDTH = 110
_WIDEST_COLUMN = 44  # A longer cell shifts its own line only.
_MOST_LINKS, _MOST_RULES, _MOST_KINDS, _MOST_NAMES = 60, 10, 40, 60
_MOST_PROPERTIES = 24


def schema_text(schema: Schema, whole: bool = False, failures: Callable[[Rule], str] | None = None) -> str:
    """Each kind with its properties and the links that leave it, and then the rules.

    Unless `whole`, a large schema is cut to about a page, and the text says what is left out.
    `failures` gives the query that is shown under a rule that does not always hold.
    """
    links = schema.links if whole else _leading_links(schema)
    kinds = _in_reading_order(schema)
    if not whole:
        sources = {link.source for link in links}
        others = [kind.name for kind in schema.kinds if kind.name not in sources]
        shown = sources.union(others[: max(_MOST_KINDS - len(sources), _MOST_KINDS // 4)])
        kinds = [kind for kind in kinds if kind.name in shown]
    rows_of: defaultdict[str, list[tuple[Link, tuple[str, ...]]]] = defaultdict(list)
    for link in links:
        rows_of[link.source].append((link, _link_cells(schema, link)))
    widths = _widths([cells for rows in rows_of.values() for _, cells in rows])

    shown_types, totals_of = {link.type for link in links}, defaultdict(list)
    for total in schema.totals:
        if total.type in shown_types:
            totals_of[total.kind].append(total)

    lines = [wording.size_in_words(schema), ""]
    for kind in kinds:
        lines += _kind_lines(schema, kind, whole)
        for link, cells in rows_of[kind.name]:
            lines.append("  " + _aligned(cells, widths))
            properties = (wording.property_in_words(each, link.edges) for each in link.properties)
            lines += _wrapped("      with ", list(properties), None if whole else _MOST_PROPERTIES)
            if repeats := wording.repeats_in_words(link):
                lines.append(f"      among them {repeats}")
        for _, type, forward, degrees in totals_of[kind.name]:
            words = wording.degrees_in_words(degrees, kind.count)
            lines.append("  " + _aligned((f"{wording.arrow(type, forward)} any kind", "", words, ""), widths))
    if legend := list(_legend(schema, kinds)):
        lines += ["", *legend]
    lines += _left_out(schema, kinds, links)
    if schema.directed:
        lines += ["", *_rule_lines(schema, None if whole else _MOST_RULES, failures)]
    return wording.page_of(lines)


def _legend(schema: Schema, kinds: Iterable[Kind]) -> Iterator[str]:
    if schema.links:
        yield "A link gives its edges, how many each vertex of the kind above it has, then the other end."
    if not schema.directed and any(link.source != link.target for link in schema.links):
        yield "A link between two kinds stands under only one of them."
    if any(kind.test for kind in kinds):
        yield "A kind in parentheses has no label. A vertex is of the first such kind whose test it meets."


def _leading_links(schema: Schema) -> Sequence[Link]:
    """The largest link of each type comes before any second one, so that as many types as fit are seen."""
    seen, ranks = Counter[str](), []
    for link in schema.links:
        ranks.append(seen[link.type] > 0)
        seen[link.type] += 1
    chosen = sorted(range(len(ranks)), key=ranks.__getitem__)[:_MOST_LINKS]
    return [schema.links[place] for place in sorted(chosen)]


def _in_reading_order(schema: Schema) -> list[Kind]:
    """Each kind is followed by those within it."""
    inside: defaultdict[str | None, list[Kind]] = defaultdict(list)
    for kind in schema.kinds:
        inside[kind.within[0] if kind.within else None].append(kind)
    in_order, waiting = [], inside[None][::-1]
    while waiting:
        in_order.append(kind := waiting.pop())
        waiting += inside[kind.name][::-1]
    return in_order


def _kind_lines(schema: Schema, kind: Kind, whole: bool) -> list[str]:
    nesting = wording.nesting_in_words(schema, kind)
    head = f"{wording.kind_in_words(kind)} {kind.count:,}" + (f", {nesting}" if nesting else "")
    own = kind.properties if whole else schema.own_properties(kind)
    words = [wording.property_in_words(each, kind.count) for each in own]
    return [head, *_wrapped("    ", words, None if whole else _MOST_PROPERTIES)]


def _link_cells(schema: Schema, link: Link) -> tuple[str, ...]:
    source, target = schema.kind[link.source], schema.kind[link.target]
    return (
        f"{wording.arrow(link.type, directed=schema.directed)} {wording.kind_in_words(target)}",
        f"{link.edges:,}",
        wording.degrees_in_words(link.outgoing, source.count),
        wording.end_in_words(target, link.incoming) if schema.directed or source is not target else "",
    )


def _widths(rows: Sequence[Sequence[str]]) -> list[int]:
    return [
        max((len(c) for c in column if len(c) <= _WIDEST_COLUMN), default=0)
        for column in zip(*rows, strict=True)
    ]


def _aligned(cells: Sequence[str], widths: Sequence[int]) -> str:
    name, edges, outgoing, incoming = cells
    return f"{name:<{widths[0]}}  {edges:>{widths[1]}}  {outgoing:<{widths[2]}}  {incoming}".rstrip()


def _left_out(schema: Schema, kinds: Iterable[Kind], links: Sequence[Link]) -> Iterator[str]:
    shown_kinds, shown_types = {kind.name for kind in kinds}, {link.type for link in links}
    more_kinds = [
        f"{wording.kind_in_words(k)} {k.count:,}" for k in schema.kinds if k.name not in shown_kinds
    ]
    more_types = list(dict.fromkeys(link.type for link in schema.links if link.type not in shown_types))
    if more_kinds or len(links) < len(schema.links):
        yield ""
        yield (
            f"This shows {len(shown_kinds):,} of {len(schema.kinds):,} kinds and {len(links):,} of "
            f"{len(schema.links):,} links; `graphmdl schema --all` lists them all."
        )
        yield from _wrapped("  Other kinds: ", more_kinds, _MOST_NAMES)
        yield from _wrapped(
            "  Other types: ", more_types, _MOST_NAMES if sum(map(len, more_types)) < 2000 else 0
        )


def _rule_lines(schema: Schema, most: int | None, failures: Callable[[Rule], str] | None) -> Iterator[str]:
    yield wording.rules_in_words(schema)
    shown = schema.rules[:most]
    width = max((len(wording.evidence_in_words(rule)) for rule in shown), default=0)
    for rule in shown:
        yield f"  {wording.evidence_in_words(rule):>{width}}  {wording.rule_in_words(rule)}"
        if failures and rule.holds < rule.cases:
            yield from textwrap.indent(failures(rule), " " * (width + 8)).split("\n")
    if len(shown) < len(schema.rules):
        yield f"  and {len(schema.rules) - len(shown):,} more"


def _wrapped(lead: str, items: Sequence[str], most: int | None) -> list[str]:
    """A list that breaks only between its items."""
    if not items or most == 0:
        return []
    shown = [*items[:most], *([f"and {len(items) - most:,} more"] if most and len(items) > most else [])]
    joined = ", ".join(item.replace(" ", "\0") for item in shown)
    indent = " " * (len(lead) - len(lead.lstrip()))
    lines = textwrap.wrap(
        joined,
        _WIDTH,
        initial_indent=lead,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [line.replace("\0", " ") for line in lines]
