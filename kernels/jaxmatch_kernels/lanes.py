"""Sixteen float32 values as one numba value, for loops that must stay in vector registers.

LLVM splits the vector to fit the processor, so the same code serves AVX-512, AVX2 and NEON.
Arrays are flat and contiguous, and no index is checked.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model

from jaxmatch_kernels.native import native

# numba passes the first argument of an intrinsic itself, which a type checker cannot know.
intrinsic: Any = extending.intrinsic

LANES = 16
_INDEX = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_lanes = _Lanes()


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    return builder.bitcast(builder.gep(array.data, [args[1]]), _VECTOR.as_pointer())


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INDEX, LANES), order))


def _spread(builder: Any, value: Any) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, LANES), ir.Undefined)
    return _shuffle(builder, builder.insert_element(empty, value, _INDEX(0)), [0] * LANES)


def _call(builder: Any, name: str, returns: Any, given: list[Any]) -> Any:
    kind = ir.FunctionType(returns, [each.type for each in given])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), given)


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@intrinsic
def load(_: Any, array: Any, at: Any) -> Any:
    """array[at : at + LANES]."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4, typ=_VECTOR)

    return _lanes(array, types.intp), build


@intrinsic
def store(_: Any, array: Any, at: Any, value: Any) -> Any:
    """array[at : at + LANES] = value."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=4)

    return types.void(array, types.intp, _lanes), build


@intrinsic
def load_some(_: Any, array: Any, at: Any, count: Any) -> Any:
    """array[at : at + count], then zeros. Memory past those values is not touched."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = ir.Constant(ir.VectorType(_INDEX, LANES), list(range(LANES)))
        mask = builder.icmp_signed("<", lanes, _spread(builder, builder.trunc(args[2], _INDEX)))
        given = [_address(context, builder, signature, args), _INDEX(4), mask, _VECTOR(None)]
        return _call(builder, f"llvm.masked.load.v{LANES}f32.p0", _VECTOR, given)

    return _lanes(array, types.intp, types.intp), build


@intrinsic
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Start to bring array[at] into the second-level cache."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        given = [_address(context, builder, signature, args), _INDEX(0), _INDEX(2), _INDEX(1)]
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), given)

    return types.void(array, types.intp), build


@intrinsic
def splat(_: Any, array: Any, at: Any) -> Any:
    """array[at] in every lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = context.make_array(signature.args[0])(context, builder, args[0])
        return _spread(builder, builder.load(builder.gep(values.data, [args[1]])))

    return _lanes(array, types.intp), build


@intrinsic
def add(_: Any, a: Any, b: Any) -> Any:
    """a + b, lane by lane."""
    return _lanes(a, b), lambda context, builder, signature, args: builder.fadd(*args)


@intrinsic
def fill(_: Any, value: Any) -> Any:
    """The value in every lane."""
    return _lanes(types.float32), lambda context, builder, signature, args: _spread(builder, *args)


@intrinsic
def multiply(_: Any, a: Any, b: Any) -> Any:
    """a * b, lane by lane."""
    return _lanes(a, b), lambda context, builder, signature, args: builder.fmul(*args)


@intrinsic
def divide(_: Any, a: Any, b: Any) -> Any:
    """a / b, lane by lane."""
    return _lanes(a, b), lambda context, builder, signature, args: builder.fdiv(*args)


@intrinsic
def fused(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, in one instruction where the processor has it."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        product = builder.fmul(args[0], args[1], flags=["contract"])
        return builder.fadd(product, args[2], flags=["contract"])

    return _lanes(a, b, c), build


@intrinsic
def minimum(_: Any, a: Any, b: Any) -> Any:
    """The smaller of a and b, lane by lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *args), *args)

    return _lanes(a, b), build


@intrinsic
def maximum(_: Any, a: Any, b: Any) -> Any:
    """The larger of a and b, lane by lane."""
    return _lanes(a, b), lambda context, builder, signature, args: _larger(builder, *args)


@intrinsic
def peak(_: Any, vector: Any) -> Any:
    """The largest value, and the first lane that holds it."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        top = args[0]
        for half in (8, 4, 2, 1):
            top = _larger(builder, top, _shuffle(builder, top, [i ^ half for i in range(LANES)]))
        hits = builder.bitcast(builder.fcmp_unordered("==", args[0], top), ir.IntType(LANES))
        lane = builder.zext(builder.cttz(hits, cgutils.true_bit), cgutils.intp_t)
        value = builder.extract_element(top, _INDEX(0))
        return context.make_tuple(builder, signature.return_type, [value, lane])

    return types.Tuple([types.float32, types.intp])(vector), build


@native
def aligned(size: int) -> np.ndarray:
    """Room for `size` values that starts on a cache line, so that no vector straddles two."""
    room = np.empty(size + LANES, np.float32)
    skipped = -np.intp(room.ctypes.data // 4) % LANES
    return room[skipped : skipped + size]
