"""Named bundles of arrays and numbers, shared between Python and kernels.

A kernel gets a bundle as one pointer to a table of its fields, whereas a named tuple is copied field by
field in every call. Kernels may assign to a bundle's numbers; only Python may replace its arrays.
"""

import inspect
from typing import Annotated, Any, ClassVar, NoReturn, get_args, get_origin

import numba
import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core.typing.templates import AttributeTemplate
from numba.np.arrayobj import populate_array

from graphmdl.jit.interpreting import as_seen, stored

_WORD = ir.IntType(64)
_NUMBERS = {int: types.int64, float: types.float64}


class Bundle:
    """Declare fields as annotations: `int`, `float`, another bundle, a one-dimensional `NDArray[dtype]`,
    or `Annotated[Any, structured dtype]` for an array of records. Numbers start at 0 and arrays empty.
    """

    _numba_type_: ClassVar["_BundleType"]

    def __init_subclass__(cls) -> None:
        fields = {name: kernel_type(hint) for name, hint in inspect.get_annotations(cls).items()}
        cls._numba_type_ = _BundleType(f"{cls.__module__}.{cls.__name__}", fields)
        for position, (name, kind) in enumerate(fields.items()):
            setattr(
                cls,
                name,
                (_InterpretedField if numba.config.DISABLE_JIT else _Field)(name, 2 * position, kind),
            )

    def __new__(cls, *args: Any, **keywords: Any) -> Any:
        bundle = super().__new__(cls)
        fields = cls._numba_type_.fields
        words = np.zeros(2 * len(fields), np.int64)  # A value or address, then a length, for each field.
        vars(bundle).update(_words=words, _floats=words.view(np.float64), _address=words.ctypes.data)
        for name, kind in fields.items():
            if isinstance(kind, types.Array):
                vars(bundle)[name] = np.zeros(0, numba.np.numpy_support.as_dtype(kind.dtype))
        return bundle

    def __reduce_ex__(self, protocol: Any) -> NoReturn:
        """Refuse `copy`, `deepcopy` and `pickle`: kernels would go on using the original's arrays."""
        raise TypeError(f"a {type(self).__name__} holds addresses, so it cannot be copied")

    def allocate(self, length: int, *names: str) -> None:
        """Replace these arrays with zeros. Pages that are never written take no memory."""
        for name in names:
            setattr(self, name, np.zeros(length, getattr(self, name).dtype))

    def reserve(self, length: int, *names: str) -> None:
        """Lengthen those of these arrays that are shorter than `length`, keeping their contents."""
        for name in names:
            old = getattr(self, name)
            if len(old) < length:
                self.allocate(max(length, 2 * len(old)), name)
                getattr(self, name).view(np.uint8)[: old.nbytes] = old.view(np.uint8)


class _Field:
    def __init__(self, name: str, word: int, kind: Any) -> None:
        self.name, self.word, self.kind = name, word, kind
        self.column = {types.int64: "_words", types.float64: "_floats"}.get(kind)

    def __get__(self, bundle: Bundle, owner: type) -> Any:
        held = vars(bundle)
        return held[self.column].item(self.word) if self.column else held[self.name]

    def __set__(self, bundle: Bundle, value: Any) -> None:
        held = vars(bundle)
        if self.column:
            held[self.column][self.word] = value
            return
        if isinstance(value, Bundle):
            held["_words"][self.word] = vars(value)["_address"]
        else:
            value = np.ascontiguousarray(value, held[self.name].dtype)
            held["_words"][self.word : self.word + 2] = value.ctypes.data, len(value)
        held[self.name] = value


class _InterpretedField(_Field):
    def __get__(self, bundle: Bundle, owner: type) -> Any:
        return as_seen(super().__get__(bundle, owner))

    def __set__(self, bundle: Bundle, value: Any) -> None:
        super().__set__(bundle, stored(value))


def kernel_type(hint: Any) -> Any:
    """Numba's type for the annotation of a field or a parameter."""
    if hasattr(get_origin(hint), "__value__"):  # From NumPy 2.5 on, `NDArray` is a `type` statement.
        hint = get_origin(hint).__value__[get_args(hint)]
    if get_origin(hint) is Annotated:
        return numba.from_dtype(get_args(hint)[1])[::1]
    if get_origin(hint) is np.ndarray:
        return numba.from_dtype(np.dtype(get_args(get_args(hint)[1])[0]))[::1]
    return _NUMBERS.get(hint) or hint._numba_type_


class _BundleType(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, fields: dict[str, Any]) -> None:
        self.fields = fields
        super().__init__(name)


@extending.register_model(_BundleType)
class _BundleModel(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _WORD.as_pointer())


@extending.infer_getattr
class _FieldTypes(AttributeTemplate):  # type: ignore[misc]
    key = _BundleType

    def generic_resolve(self, kind: _BundleType, name: str) -> Any:
        return kind.fields.get(name)


def _field_pointer(builder: Any, kind: _BundleType, words: Any, name: str, pointee: Any) -> Any:
    word = builder.gep(words, [_WORD(2 * list(kind.fields).index(name))])
    return builder.bitcast(word, pointee.as_pointer())


def _load_field(context: Any, builder: Any, kind: _BundleType, words: Any, name: str) -> Any:
    field = kind.fields[name]
    if not isinstance(field, types.Array):
        return _load(
            builder, _field_pointer(builder, kind, words, name, context.get_value_type(field)), field
        )
    array = context.make_array(field)(context, builder)
    data = _load(builder, _field_pointer(builder, kind, words, name, array.data.type), field)
    length = builder.gep(_field_pointer(builder, kind, words, name, _WORD), [_WORD(1)])
    size = _WORD(context.get_abi_sizeof(array.data.type.pointee))
    populate_array(array, data, [_load(builder, length, field)], [size], size, meminfo=None)
    return array._getvalue()


def _load(builder: Any, pointer: Any, field: Any) -> Any:
    value = builder.load(pointer)
    if field not in _NUMBERS.values():  # Only Python replaces these, so loops need not load them again.
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


def _store_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    (kind, given), (words, value) = signature.args, arguments
    field = kind.fields[name]
    if field not in _NUMBERS.values():
        raise numba.TypingError(f"a kernel cannot replace {kind.name}.{name}")
    pointer = _field_pointer(builder, kind, words, name, context.get_value_type(field))
    builder.store(context.cast(builder, value, given, field), pointer)


def _unbox(kind: _BundleType, bundle: Any, call: Any) -> Any:
    address = call.pyapi.object_getattr_string(bundle, "_address")
    words = call.builder.bitcast(call.pyapi.long_as_voidptr(address), _WORD.as_pointer())
    call.pyapi.decref(address)
    return extending.NativeValue(words)


extending.lower_getattr_generic(_BundleType)(_load_field)
extending.lower_setattr_generic(_BundleType)(_store_field)
extending.unbox(_BundleType)(_unbox)
