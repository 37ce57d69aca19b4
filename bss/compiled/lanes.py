"""Numbers for kernels that hold one value for each of several frequency bins.

Bins are independent in nearly every step, so a kernel is written as scalar code for one bin and
runs on a group of them at once, one bin to a SIMD lane. That vectorises everything, small matrix
algebra and recursions in time included, for any number of sources and channels.

This module teaches Numba the two types, real and complex, and their arithmetic. `groups.py` moves
arrays into and out of the layout.
"""

import operator
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import (
    lower_builtin,
    lower_cast,
    make_attribute_wrapper,
    models,
    register_model,
)

from .jit import inline

type Lanes = Any
"""In annotations: one of these numbers, or an array of them."""


class _Lanes(types.Type):
    def __init__(self, width: int) -> None:
        super().__init__(f"{type(self).__name__}({width})")
        self.width = width


class RealLanes(_Lanes):
    def can_convert_from(self, context: Any, other: types.Type) -> Conversion | None:
        return Conversion.safe if isinstance(other, types.Float | types.Integer) else None


class ComplexLanes(_Lanes):
    def can_convert_from(self, context: Any, other: types.Type) -> Conversion | None:
        return Conversion.safe if isinstance(other, types.Float | RealLanes) else None


def _floats(width: int) -> Any:
    return ir.VectorType(ir.FloatType(), width)


def _integers(width: int) -> Any:
    return ir.VectorType(ir.IntType(32), width)


@register_model(RealLanes)
class _RealModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: RealLanes) -> None:
        super().__init__(manager, kind, _floats(kind.width))


@register_model(ComplexLanes)
class _ComplexModel(models.StructModel):
    def __init__(self, manager: Any, kind: ComplexLanes) -> None:
        super().__init__(
            manager, kind, [(part, RealLanes(kind.width)) for part in ("real", "imag")]
        )


make_attribute_wrapper(ComplexLanes, "real", "real")
make_attribute_wrapper(ComplexLanes, "imag", "imag")


@lower_cast(types.Number, RealLanes)
def _broadcast(context: Any, builder: Any, source: Any, kind: Any, value: Any) -> Any:
    value = context.cast(builder, value, source, types.float32)
    first = builder.insert_element(_floats(kind.width)(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _integers(kind.width)(None))


@lower_cast(types.Float, ComplexLanes)
@lower_cast(RealLanes, ComplexLanes)
def _widen(context: Any, builder: Any, source: Any, kind: Any, value: Any) -> Any:
    real = context.cast(builder, value, source, RealLanes(kind.width))
    return cgutils.make_anonymous_struct(builder, [real, real.type(None)])


class LanesArray(types.Array):
    """An array of lanes. Its indices may not be negative, which spares each access a test."""

    def __init__(self, dtype: types.Type, ndim: int, layout: Any) -> None:
        name = f"lanes_array({dtype}, {ndim}d, {layout})"
        super().__init__(dtype, ndim, layout, name=name, aligned=False)

    def copy(
        self, dtype: Any = None, ndim: Any = None, layout: Any = None, readonly: Any = None
    ) -> Any:
        return LanesArray(dtype or self.dtype, ndim or self.ndim, layout or self.layout)


register_model(LanesArray)(models.ArrayModel)


def _index_unsigned(operation: Any, context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array, index, *value = signature.args
    plain = types.Array(array.dtype, array.ndim, array.layout, aligned=False)
    index = types.UniTuple(types.uintp, len(index)) if index != types.intp else types.uintp
    access = context.get_function(operation, signature.return_type(plain, index, *value))
    return access(builder, values)


for _index in types.intp, *(types.UniTuple(types.intp, size) for size in (2, 3, 4)):
    lower_builtin(operator.getitem, LanesArray, _index)(partial(_index_unsigned, operator.getitem))
    lower_builtin(operator.setitem, LanesArray, _index, types.Any)(
        partial(_index_unsigned, operator.setitem)
    )


# Arithmetic. A rule takes the instruction builder and each operand as a list of parts, [real] or
# [real, imaginary], and returns the parts of the result.


def _instruction(name: str) -> Callable[..., Any]:
    return lambda builder, *parts: getattr(builder, name)(*parts, flags=("contract", "nsz"))


_plus, _minus, _times, _over = map(_instruction, ("fadd", "fsub", "fmul", "fdiv"))


def _partwise(instruction: Callable[..., Any], builder: Any, x: list, y: list) -> list:
    x, y = ([*parts, parts[0].type(None)][: max(len(x), len(y))] for parts in (x, y))
    return [instruction(builder, p, q) for p, q in zip(x, y, strict=True)]


def _multiply(builder: Any, x: list, y: list) -> list:
    terms = [_times(builder, p, q) for p in x for q in y]
    if len(terms) < 4:
        return terms
    return [_minus(builder, terms[0], terms[3]), _plus(builder, terms[1], terms[2])]


def _divide(builder: Any, x: list, y: list) -> list:
    (real_divisor,) = y
    return [_over(builder, part, real_divisor) for part in x]


def _negate(builder: Any, x: list) -> list:
    return [builder.fneg(part) for part in x]


def _define(operation: Any, arity: int, rule: Callable[..., list]) -> None:
    """Let `operation` work on lanes, and on lanes mixed with plain real numbers."""

    @infer_global(operation)
    class Typing(AbstractTemplate):
        key = operation

        def generic(self, operands: tuple, _: dict) -> Any:
            if not (widths := [kind.width for kind in operands if isinstance(kind, _Lanes)]):
                return None
            real = RealLanes(widths[0])
            kinds = [kind if isinstance(kind, ComplexLanes) else real for kind in operands]
            return next((kind for kind in kinds if kind != real), real)(*kinds)

    def lower(context: Any, builder: Any, signature: Any, values: list) -> Any:
        operands = [
            cgutils.unpack_tuple(builder, value, 2) if isinstance(kind, ComplexLanes) else [value]
            for kind, value in zip(signature.args, values, strict=True)
        ]
        parts = rule(builder, *operands)
        return parts[0] if len(parts) == 1 else cgutils.make_anonymous_struct(builder, parts)

    for kinds in product((RealLanes, ComplexLanes), repeat=arity):
        lower_builtin(operation, *kinds)(lower)


_define(operator.neg, 1, _negate)
_RULES: dict[str, Callable[..., list]] = {
    "add": partial(_partwise, _plus),
    "sub": partial(_partwise, _minus),
    "mul": _multiply,
    "truediv": _divide,
}
for _name, _rule in _RULES.items():
    _define(getattr(operator, _name), 2, _rule)
    _define(getattr(operator, "i" + _name), 2, _rule)


def _primitive(result: Callable[[int], Any], *operands: type) -> Callable[[Callable], Any]:
    """Turn `rule(builder, *values)` into a function that kernels can call, at any width."""

    def decorate(rule: Callable[..., Any]) -> Any:
        class Typing(AbstractTemplate):
            key = rule

            def generic(self, given: tuple, _: dict) -> Any:
                widths = [kind.width for kind in given if isinstance(kind, _Lanes)]
                return (
                    result(widths[0])(*(kind(widths[0]) for kind in operands)) if widths else None
                )

        infer_global(rule, types.Function(Typing))
        lower_builtin(rule, *operands)(lambda _, builder, __, values: rule(builder, *values))
        return rule

    return decorate


@_primitive(ComplexLanes, RealLanes, RealLanes)
def cartesian(builder: Any, real: Any, imag: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [real, imag])


@_primitive(ComplexLanes, ComplexLanes)
def conj(builder: Any, z: Any) -> Any:
    return builder.insert_value(z, builder.fneg(builder.extract_value(z, 1)), 1)


@_primitive(RealLanes, ComplexLanes)
def abs2(builder: Any, z: Any) -> Any:
    real, imag = cgutils.unpack_tuple(builder, z, 2)
    return _plus(builder, _times(builder, real, real), _times(builder, imag, imag))


@_primitive(RealLanes, RealLanes, RealLanes)
def maximum(builder: Any, x: Any, y: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", x, y), x, y)


@_primitive(ComplexLanes, RealLanes, RealLanes, ComplexLanes, ComplexLanes)
def if_below(builder: Any, x: Any, limit: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where x < limit, which NaN is not, and `otherwise` in the rest."""
    below = builder.fcmp_ordered("<", x, limit)
    pairs = zip(*(cgutils.unpack_tuple(builder, z, 2) for z in (then, otherwise)), strict=True)
    return cgutils.make_anonymous_struct(builder, [builder.select(below, *p) for p in pairs])


@_primitive(lambda _: types.boolean, RealLanes, RealLanes)
def any_exceeds(builder: Any, x: Any, y: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered(">", x, y), ir.IntType(x.type.count))
    return builder.icmp_unsigned("!=", bits, bits.type(0))


@_primitive(RealLanes, RealLanes)
def sqrt(builder: Any, x: Any) -> Any:
    kind = ir.FunctionType(x.type, [x.type])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{x.type.count}f32")
    return builder.call(function, [x])


@_primitive(RealLanes, RealLanes)
def _exponent(builder: Any, x: Any) -> Any:
    """floor(log2(x)), read from the bits of a positive x."""
    integers = _integers(x.type.count)
    biased = builder.lshr(builder.bitcast(x, integers), integers(23))
    return builder.sitofp(builder.sub(biased, integers(127)), x.type)


@_primitive(lambda width: types.UniTuple(RealLanes(width), 2), RealLanes)
def _split_power(builder: Any, x: Any) -> Any:
    """For x > -127: the nearest integer n, and 2^n."""
    integers = _integers(x.type.count)
    biased = builder.fptosi(builder.fadd(x, x.type(127.5)), integers)
    whole = builder.sitofp(builder.sub(biased, integers(127)), x.type)
    power = builder.bitcast(builder.shl(biased, integers(23)), x.type)
    return cgutils.pack_array(builder, [whole, power])


@inline
def exp(x: Lanes) -> Lanes:
    """e^x within 4 parts in a million, and never below 2^-60, which keeps subnormals away."""
    binary = maximum(x * 1.4426950408889634, -60.0)
    whole, power = _split_power(binary)
    r = (binary - whole) * 0.6931471805599453
    return power * (1.0 + r * (1.0 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120))))))


@inline
def log(x: Lanes) -> Lanes:
    """The natural logarithm of a positive x, by the series of 2 artanh."""
    exponent = _exponent(x * 1.4142135623730951)
    mantissa = x * _split_power(-exponent)[1]
    z = (mantissa - 1.0) / (mantissa + 1.0)
    square = z * z
    series = z * (2.0 + square * (2 / 3 + square * (2 / 5 + square * (2 / 7))))
    return exponent * 0.6931471805599453 + series
