"""A small, regular shop whose records tests can edit before it is built."""

import random

from graphmdl.model.builder import GraphBuilder


class Shop:
    """Products are in a category and have a supplier; customers' orders go to the city that they live in."""

    def __init__(self, orders=120):
        rng = random.Random(1)
        self.vertices, self.edges = {}, []
        for kind, count in {"Category": 6, "Supplier": 30, "Product": 60, "City": 12, "Customer": 40}.items():
            for n in range(count):
                self.add(f"{kind.lower()}{n}", kind, name=f"{kind} no. {n}", **{f"{kind.lower()}Id": n})
        for n in range(60):
            self.vertices[f"product{n}"][1]["price"] = n % 7 + 0.5
            self.join(f"product{n}", "PART_OF", f"category{n % 6}")
            self.join(f"supplier{rng.randrange(n + 1) % 30 if n >= 30 else n}", "SUPPLIES", f"product{n}")
        for n in range(40):
            self.join(f"customer{n}", "LIVES_IN", f"city{n % 12}")
        for n in range(orders):
            customer = n if n < 40 else rng.randrange(40)
            self.add(f"order{n}", "Order", orderId=n, shipped="yes")
            self.join(f"customer{customer}", "PLACED", f"order{n}")
            self.join(f"order{n}", "SENT_TO", f"city{customer % 12}")
            for product in {n % 60, *rng.sample(range(60), rng.randrange(4))}:
                self.join(f"order{n}", "HOLDS", f"product{product}", quantity=1 + product % 3)

    def add(self, id, *labels, **properties):
        self.vertices[id] = labels, properties

    def relabel(self, id, *labels):
        self.vertices[id] = labels, self.vertices[id][1]

    def join(self, source, type, target, **properties):
        self.edges.append((source, type, target, properties))

    def cut(self, source, type):
        """Remove the first such edge, and return it."""
        return self.edges.pop([edge[:2] for edge in self.edges].index((source, type)))

    def graph(self, directed=True):
        builder = GraphBuilder()
        number = {
            id: builder.add_vertex(id, labels, dict(held)) for id, (labels, held) in self.vertices.items()
        }
        for source, type, target, properties in self.edges:
            builder.add_edge(number[source], number[target], type, properties)
        return builder.build(directed)


def _reverse(shop):
    source, type, target, _ = shop.cut("product9", "PART_OF")
    shop.join(target, type, source)


def _drop_a_quantity(shop):
    shop.join(*shop.cut("order70", "HOLDS")[:3])


def _misdirect(shop):
    shop.cut("order50", "SENT_TO")
    shop.join("order50", "SENT_TO", "city11")


# Each error: how to make it, the check that should tell of it first, and the vertices that it names.
ERRORS = {
    "missing link": (lambda shop: shop.cut("product1", "PART_OF"), "missing_link", ["product1"]),
    "second link": (lambda shop: shop.join("product2", "PART_OF", "category3"), "surplus_link", ["product2"]),
    "reversed edge": (_reverse, "reversed_edge", ["category3", "product9"]),
    "duplicate": (
        lambda shop: shop.join("product4", "PART_OF", "category4"),
        "duplicate_edge",
        ["product4", "category4"],
    ),
    "wrong end": (
        lambda shop: shop.join("order3", "HOLDS", "customer9", quantity=1),
        "new_link",
        ["order3", "customer9"],
    ),
    "wrong label": (lambda shop: shop.relabel("product25", "Supplier"), "mislabelled", ["product25"]),
    "new kind": (lambda shop: shop.add("gadget", "Gadget"), "new_kind", ["gadget"]),
    "missing property": (
        lambda shop: shop.vertices["product6"][1].pop("price"),
        "missing_property",
        ["product6"],
    ),
    "mistyped property": (
        lambda shop: shop.vertices["product7"][1].update(price="7"),
        "mistyped_property",
        ["product7"],
    ),
    "repeated value": (
        lambda shop: shop.vertices["order8"][1].update(orderId=9),
        "repeated_value",
        ["order8", "order9"],
    ),
    "missing edge property": (_drop_a_quantity, "missing_property", ["order70"]),
    "broken rule": (_misdirect, "broken_rule", ["order50"]),
}
