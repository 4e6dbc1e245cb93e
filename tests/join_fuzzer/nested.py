"""Nested keys, as tuples that order and compare as the SQL values do."""

from dataclasses import dataclass

# Inside a nested value, NULL equals itself and is the largest. Any other value is a pair that starts with 0.
NULL = (1,)


def random_child(shape, rng):
    return NULL if rng.random() < 0.15 else (0, shape.random(rng))


def child_sql(shape, child):
    return "NULL" if child == NULL else shape.sql(child[1])


def child_text(shape, child):
    return "NULL" if child == NULL else shape.text(child[1])


def members_of(shapes, integer):
    return ", ".join(f"{name} {shape.type(integer)}" for name, shape in shapes.items())


# Each shape has a type for each integer type, and gives a random key, a key's SQL and its cast to VARCHAR.


class Integer:
    sql = text = str

    def type(self, integer):
        return integer

    def random(self, rng):
        return rng.randrange(-1, 3)


class Word:
    sql, text = repr, str

    def type(self, integer):
        return "VARCHAR"

    def random(self, rng):
        return rng.choice(["a", "ab", "b", "longer_than_twelve_1", "longer_than_twelve_2"])


@dataclass
class List:
    item: object

    def type(self, integer):
        return f"{self.item.type(integer)}[]"

    def random(self, rng):
        return tuple(random_child(self.item, rng) for _ in range(rng.randrange(4)))

    def sql(self, key):
        return f"[{', '.join(child_sql(self.item, child) for child in key)}]"

    def text(self, key):
        return f"[{', '.join(child_text(self.item, child) for child in key)}]"


@dataclass
class Struct:
    fields: dict

    def type(self, integer):
        return f"STRUCT({members_of(self.fields, integer)})"

    def random(self, rng):
        return tuple(random_child(shape, rng) for shape in self.fields.values())

    def sql(self, key):
        return self.braced(key, child_sql)

    def text(self, key):
        return self.braced(key, child_text)

    def braced(self, key, show):
        pairs = zip(self.fields.items(), key, strict=True)
        return "{" + ", ".join(f"'{name}': {show(shape, child)}" for (name, shape), child in pairs) + "}"


@dataclass
class Map:
    """From words. The order of the entries is part of the key."""

    value: object

    def type(self, integer):
        return f"MAP(VARCHAR, {self.value.type(integer)})"

    def random(self, rng):
        words = dict.fromkeys(Word().random(rng) for _ in range(rng.randrange(3)))
        return tuple((word, random_child(self.value, rng)) for word in words)

    def sql(self, key):
        return "MAP {" + ", ".join(f"'{word}': {child_sql(self.value, child)}" for word, child in key) + "}"

    def text(self, key):
        return "{" + ", ".join(f"{word}={child_text(self.value, child)}" for word, child in key) + "}"


@dataclass
class Union:
    """A member is never NULL: that is a NULL union here, and not in DuckDB."""

    members: dict  # In the order of their names, so that keys order by member.

    def type(self, integer):
        return f"UNION({members_of(self.members, integer)})"

    def random(self, rng):
        name = rng.choice(list(self.members))
        return name, self.members[name].random(rng)

    def sql(self, key):
        name, value = key
        member = self.members[name]
        return (
            f"union_value({name} := {member.sql(value)}::{member.type('SMALLINT')})::{self.type('SMALLINT')}"
        )

    def text(self, key):
        name, value = key
        return self.members[name].text(value)


PAIR = Struct({"a": Integer(), "b": Word()})
SHAPES = [
    List(Integer()),
    List(List(Word())),
    List(PAIR),
    PAIR,
    Struct({"a": Integer(), "b": Integer()}),
    Struct({"a": List(Integer()), "b": Union({"a": Integer(), "b": Word()})}),
    Map(Integer()),
    Union({"a": Integer(), "b": Integer()}),
    Union({"a": Integer(), "b": Word(), "c": List(Integer()), "d": PAIR}),
]
