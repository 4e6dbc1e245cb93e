"""A reader of database files that knows only docs/format.md. It lacks the rarer types."""

import json
import struct
from bisect import bisect_right
from itertools import accumulate, pairwise

import pyarrow as pa

CODES = {
    "boolean": "?", "tinyint": "b", "smallint": "h", "integer": "i", "bigint": "q", "utinyint": "B",
    "uinteger": "I", "ubigint": "Q", "float": "f", "double": "d",
}  # fmt: skip
NUMBERS = {"kind": "uinteger"}


class Cursor:
    def __init__(self, data):
        self.data, self.place = data, 0

    def take(self, count):
        self.place += count
        return self.data[self.place - count : self.place]

    def number(self):
        (byte,) = self.take(1)
        return byte if byte < 128 else byte - 128 + 128 * self.number()

    def text(self):
        return self.take(self.number())

    def section(self):
        size = int.from_bytes(self.take(8), "little")
        return self.take(size + -size % 8)[:size]

    def array(self, code):
        return [value for (value,) in struct.iter_unpack("<" + code, self.section())]

    def integers(self, count):
        headers, data, values = self.section(), self.section(), []
        for base, factor, _, start, slope, bias, runs, width, shift in struct.iter_unpack("<q5IHBB", headers):
            rows = range(min(2048, count - len(values)))
            if runs:
                run_values = struct.unpack_from(f"<{runs}I", data, start)
                ends = struct.unpack_from(f"<{runs}H", data, start + 4 * runs)
                offsets = [run_values[bisect_right(ends, row)] for row in rows]
            else:
                bits = int.from_bytes(data[start : start + 256 * width], "little")
                line = [bias + (row * slope % 2**32 >> shift) for row in rows]
                offsets = [((bits >> row * width) % 2**width + line[row]) % 2**32 for row in rows]
            values += [base + factor * offset for offset in offsets]
        return values


def pieces(sequence, ends):
    return [sequence[start:end] for start, end in pairwise([0, *ends])]


def with_nulls(values, validity):
    bits = int.from_bytes(validity, "little") if validity else -1
    return [value if bits >> row & 1 else None for row, value in enumerate(values)]


def nested_value(kind, children, row, second):
    if kind["kind"] == "list":
        return children[0][row : row + second]
    if kind["kind"] == "union":
        return children[second][row] if row < len(children[second]) else None
    fields = zip(kind["children"], children, strict=True)
    return {field["name"]: child[row] for field, child in fields if row < len(child)}


def plain_vector(sections, kind):
    sections.section()
    validity = sections.section()
    if kind["kind"] == "varchar":
        ends = accumulate(sections.array("I"))
        values = [text.decode() for text in pieces(sections.section(), ends)]
    elif "children" in kind:
        entries = list(struct.iter_unpack("<II", sections.section()))
        children = [plain_vector(sections, child["type"]) for child in kind["children"]]
        values = [nested_value(kind, children, *entry) for entry in entries]
    else:
        values = sections.array(CODES[kind["kind"]])
    return with_nulls(values, validity)


class Reader:
    def __init__(self, path):
        self.file = path.read_bytes()
        #: The numbers of those that it has met.
        self.encodings = set()

    def link(self, cursor):
        (flags,) = cursor.take(1)
        full_size = cursor.number() if flags & 4 else 0
        size = cursor.number()
        if flags & 1:
            start = cursor.number() * 4096
            cursor.take(8)
        stored = self.file[start : start + size] if flags & 1 else cursor.take(size)
        return pa.decompress(stored, full_size, "zstd", asbytes=True) if flags & 4 else stored

    def node(self, data):
        cursor = Cursor(data)
        return iter([self.link(cursor) for _ in range(cursor.number())]), cursor

    def items(self, data):
        links, payload = self.node(data)
        return list(links) if payload.number() == 0 else [item for link in links for item in self.items(link)]

    def tables(self):
        """The name of each table, and its rows, which can be read until the next."""
        slots = [self.file[:4096], self.file[4096:8192]]
        root = max(slots, key=lambda slot: struct.unpack_from("<Q", slot, 32))
        for entry in self.items(self.link(Cursor(root[56:]))):
            links, _ = self.node(entry)
            definition = json.loads(next(links))
            if definition["kind"] == "table":
                types = [column["type"] for column in definition["columns"]]
                groups = self.items(next(self.node(next(links))[0]))
                yield definition["name"], (row for group in groups for row in self.rows(group, types))

    def rows(self, group, types):
        links, payload = self.node(group)
        payload.number()
        deleted, columns = self.chunk(links, payload, NUMBERS), []
        for kind in types:
            columns.append(self.chunk(links, payload, kind))
            self.chunk(links, payload, NUMBERS)
            if patched := self.chunk(links, payload, NUMBERS):
                for row, value in zip(patched, self.chunk(links, payload, kind), strict=True):
                    columns[-1][row] = value
        return [row for place, row in enumerate(zip(*columns, strict=True)) if place not in deleted]

    def chunk(self, links, payload, kind):
        leaves = [Cursor(next(links)) for _ in range(payload.number())]
        if not leaves:
            return []
        _, _, flags = payload.number(), payload.number(), payload.number()
        for flag, read in [(16, payload.number), (1, payload.text), (2, payload.text)]:
            if flags & flag:
                read()
        return self.column(leaves[0], iter(leaves[1:]), kind)

    def column(self, leaf, dictionaries, kind):
        encoding, count = leaf.array("Q")
        leaf.section()
        self.encodings.add(encoding)
        if encoding == 0:
            return plain_vector(leaf, kind)
        sections = Cursor(leaf.section())
        validity, values = sections.section(), sections.integers(count)
        if encoding == 1 and kind["kind"] == "ubigint":
            values = [value + 2**63 for value in values]
        elif encoding == 2:
            (scale,) = sections.array("d")
            code = CODES[kind["kind"]]
            values = [struct.unpack(code, struct.pack(code, value / scale))[0] for value in values]
            for row, value in zip(sections.array("I"), sections.array(code), strict=True):
                values[row] = value
        elif encoding in (3, 4):
            entries = (
                sections.array(CODES[kind["kind"]])
                if encoding == 3
                else plain_vector(next(dictionaries), kind)
            )
            values = [entries[code] for code in values]
        elif encoding == 5:
            values = [text.decode() for text in pieces(sections.section(), values)]
        elif encoding == 6:
            strings, table = pieces(sections.section(), sections.integers(count)), sections.section()
            symbols = [table[8 * code : 8 * code + table[2048 + code]] for code in range(256)]
            values = [b"".join(symbols[code] for code in codes).decode() for codes in strings]
        elif encoding == 7:
            children = [self.column(leaf, dictionaries, child["type"]) for child in kind["children"]]
            values = [
                nested_value(kind, children, start, end - start) for start, end in pairwise([0, *values])
            ]
        return with_nulls(values, validity)
