import pytest

from graphmdl.model.naming import name_of, possible_name_keys
from graphmdl_cypher.graphs.naming import key_among


@pytest.mark.parametrize(
    ("properties", "name"),
    [
        ({"givenName": "Marie", "familyName": "Curie", "born": 1867}, "Marie Curie"),
        ({"name": "Marie Curie", "surname": "Curie"}, "Marie Curie"),
        ({"title": "Dr.", "first_name": "Ann", "last_name": "Lee"}, "Ann Lee"),
        ({"rdfs:label": ["Paris", "Parigi"]}, "Paris"),
        ({"accountName": "Savings", "address": "1 Road"}, "Savings"),
        ({"name": [], "age": 3}, ""),
        ({"name": None}, ""),
    ],
)
def test_a_name_comes_from_a_name_title_or_label(properties, name):
    assert name_of(properties, ("Account",)) == name


@pytest.mark.parametrize(
    "key", ["passcode", "reset_code", "email", "address", "phoneNo", "reg", "desc", "maiden_name", "form"]
)
def test_no_other_value_is_a_name_unless_it_is_chosen(key):
    assert name_of({key: "hidden"}, ("Account",)) == ""
    assert name_of({key: "shown", "name": "Ann"}, ("Account",), (key,)) == "shown"


def test_only_possible_names_are_fetched_from_a_database():
    keys = ["passcode", "name", "productName", "maidenName", "email", "sku"]
    assert possible_name_keys(keys, ["Product"], ["sku"]) == ["name", "productName", "sku"]


@pytest.mark.parametrize(
    ("unique", "key"),
    [
        ({"sku": False}, "sku"),
        ({"reset_code": False}, None),
        ({"apiKey": False, "login": False}, "login"),
        ({"email": False, "userId": False}, "userId"),
        ({"email": False, "name": False}, "name"),
        ({"id": False, "number": True}, "number"),
        ({"email": False, "phone": False}, None),
    ],
)
def test_a_unique_property_is_an_id_only_if_it_is_the_key(unique, key):
    assert key_among("User", unique) == key
