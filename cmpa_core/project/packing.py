"""Dataclasses of arrays and tables to a zip of JSON, npy and Arrow, and back.

Unpacking runs no code that the file names: it fills in this package's own dataclasses and named
tuples, field by field, and looks up members of its enumerations.

That is the reason not to use pickle, with which opening a project from someone else could run
their code. The price is time: a simulated corpus of 2.2 million judgments is read back in 0.13 s
of processor time, against pickle's 0.02 s (`benchmarks.speed.plumbing`).
"""

import json
import re
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from enum import Enum
from importlib import import_module
from typing import IO, Any
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa

_TREE = "tree.json"
_PLAIN = {type(None), bool, int, float, str}
_SEQUENCES = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}


def pack(value: Any, file: IO[bytes], shared: Sequence[object] = ()) -> None:
    """Write `value`, with only a reference to each of `shared`. TypeError if it cannot be done."""
    with ZipFile(file, "w") as archive:
        archive.writestr(_TREE, json.dumps(_Packer(archive, shared).node(value)))


def unpack(file: IO[bytes], shared: Sequence[object] = ()) -> Any:
    """What `pack` wrote."""
    with ZipFile(file) as archive:
        return _Unpacker(archive, shared).value(json.loads(archive.read(_TREE)))


class _Packer:
    """A node is a plain JSON value, or a list of a tag and its parts."""

    def __init__(self, archive: ZipFile, shared: Sequence[object]) -> None:
        self._archive = archive
        self._shared = {id(each): number for number, each in enumerate(shared)}

    def node(self, value: Any) -> Any:
        kind = type(value)
        if kind in _PLAIN:
            return value
        if id(value) in self._shared:
            return ["shared", self._shared[id(value)]]
        if kind in _SEQUENCES.values():
            if set(map(type, value)) <= _PLAIN:
                return ["plain", kind.__name__, list(value)]
            return ["sequence", kind.__name__, [self.node(each) for each in value]]
        if kind is dict:
            return ["dict", self.node(list(value)), self.node(list(value.values()))]
        if isinstance(value, Enum):
            return ["member", kind.__module__, kind.__name__, value.name]
        if (names := _field_names(kind)) is not None:
            values = [self.node(getattr(value, name)) for name in names]
            return ["record", kind.__module__, kind.__name__, dict(zip(names, values, strict=True))]
        return self._table(value)

    def _table(self, value: Any) -> list[Any]:
        if isinstance(value, pd.DataFrame):
            columns = [self._column(column) for _, column in value.items()]
            return ["frame", self.node(value.index), self.node(value.columns), columns]
        if isinstance(value, pd.Series):
            return ["series", self.node(value.index), self.node(value.name), self._column(value)]
        if isinstance(value, pd.RangeIndex):
            return ["range", value.start, value.stop, value.step, self.node(value.name)]
        if isinstance(value, pd.MultiIndex):
            return ["levels", self.node(value.to_frame(index=False)), self.node(list(value.names))]
        if isinstance(value, pd.Index):
            return ["index", self._column(value), self.node(value.name)]
        return self._array(value)

    def _column(self, column: Any) -> list[Any]:
        return self._array(
            column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array
        )

    def _array(self, value: Any) -> list[Any]:
        if isinstance(value, pd.Categorical):
            return ["categorical", *map(self.node, (value.codes, value.categories, value.ordered))]
        if isinstance(value, np.ndarray) and value.dtype == object:
            return ["objects", self.node(value.ravel().tolist()), value.shape]
        name = str(len(self._archive.filelist))
        with self._archive.open(name, "w", force_zip64=True) as member:
            if isinstance(value, np.ndarray | np.generic):
                np.save(member, value, allow_pickle=False)
                return ["array" if isinstance(value, np.ndarray) else "scalar", name]
            if isinstance(value, pd.api.extensions.ExtensionArray):
                table = pa.table({"values": pa.array(value)})
                with pa.ipc.new_stream(member, table.schema) as stream:
                    stream.write_table(table)
                return ["arrow", name, str(value.dtype)]
        raise TypeError(f"A {type(value).__name__} cannot be packed.")


class _Unpacker:
    def __init__(self, archive: ZipFile, shared: Sequence[object]) -> None:
        self._archive = archive
        self._shared = shared

    def value(self, node: Any) -> Any:
        match node:
            case ["shared", number]:
                return self._shared[number]
            case ["plain", kind, values]:
                return _SEQUENCES[kind](values)
            case ["sequence", kind, nodes]:
                return _SEQUENCES[kind](map(self.value, nodes))
            case ["dict", keys, values]:
                return dict(zip(self.value(keys), self.value(values), strict=True))
            case ["member", module, name, member]:
                return _own(module, name).__members__[member]
            case ["record", module, name, nodes]:
                return _record(module, name, {key: self.value(one) for key, one in nodes.items()})
            case list():
                return self._table(node)
        return node

    def _table(self, node: list[Any]) -> Any:
        match node:
            case ["frame", index, names, columns]:
                frame = pd.DataFrame(dict(enumerate(map(self._series, columns))), copy=False)
                frame = frame if columns else pd.DataFrame(index=self.value(index))
                frame.index, frame.columns = self.value(index), self.value(names)
                return frame
            case ["series", index, name, column]:
                return self._series(column).set_axis(self.value(index)).rename(self.value(name))
            case ["range", start, stop, step, name]:
                return pd.RangeIndex(start, stop, step, name=self.value(name))
            case ["levels", frame, names]:
                return pd.MultiIndex.from_frame(self.value(frame), names=self.value(names))
            case ["index", column, name]:
                values = self._array(column)
                return pd.Index(values, dtype=values.dtype, name=self.value(name))
        return self._array(node)

    def _series(self, node: list[Any]) -> Any:
        values = self._array(node)
        return pd.Series(values, dtype=values.dtype, copy=False)

    def _array(self, node: list[Any]) -> Any:
        match node:
            case ["categorical", *parts]:
                return pd.Categorical.from_codes(*map(self.value, parts))
            case ["objects", values, shape]:
                return np.fromiter(self.value(values), object).reshape(shape)
            case ["array" | "scalar" as kind, name]:
                with self._archive.open(name) as member:
                    array = np.lib.format.read_array(member, allow_pickle=False)
                    member.read()  # the checksum is tested at the member's end
                return array if kind == "array" else array[()]
            case ["arrow", name, dtype]:
                table = pa.ipc.open_stream(self._archive.read(name)).read_all()
                table.validate(full=True)
                return pd.api.types.pandas_dtype(dtype).__from_arrow__(table["values"])  # type: ignore[union-attr]
        raise ValueError("Unknown node.")


def _field_names(kind: Any) -> list[str] | None:
    """The fields of one of this package's dataclasses or named tuples; None for other types."""
    if not isinstance(kind, type) or kind.__module__.partition(".")[0] != "cmpa_core":
        return None
    if is_dataclass(kind):
        return [field.name for field in fields(kind)]
    return list(getattr(kind, "_fields", ())) or None


def _own(module: str, name: str) -> Any:
    if not re.fullmatch(r"cmpa_core(\.[a-z]\w*)+", module):
        raise ValueError(f"{module} is not one of this package's modules.")
    # Import it, since a model's module is loaded only when it runs.
    return vars(import_module(module))[name]


def _record(module: str, name: str, values: dict[str, Any]) -> Any:
    kind = _own(module, name)
    if list(values) != _field_names(kind):
        raise ValueError(f"{name} is not a record with these fields.")
    if issubclass(kind, tuple):
        return tuple.__new__(kind, values.values())
    record = object.__new__(kind)
    for field, value in values.items():
        object.__setattr__(record, field, value)
    return record
