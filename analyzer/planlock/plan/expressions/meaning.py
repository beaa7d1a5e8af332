"""Rewrites a tree so that polars computes what a user of SQL expects."""

import functools
from collections.abc import Callable, Mapping, Sequence

from sqlglot import exp

from planlock.plan.data_schema import Column
from planlock.plan.expressions.syntax import DIALECT, TOO_DEEP, ExpressionError

WHOLE_TABLE = "\x01table"  # a column that is the same in every row
LONGEST_CHAIN = 32
MOST_DEPTH = 250
MOST_NODES = 20_000
PARTIAL = {"ln", "log1p", "exp", "sqrt", "pow", "power", "asin", "acos", "mod"}
NUDGE = "1.0000000000000004"  # two units in the last place: a typed half lies no further from the true one
CONDITIONS = exp.Predicate, exp.Connector, exp.Not, exp.RegexpLike, exp.RegexpILike
WIDE_TYPES = {exp.DType.INT: "bigint", exp.DType.FLOAT: "double"}


def for_polars(tree: exp.Expr, columns: Mapping[str, Column], *, aggregated: bool) -> str:
    """The expression in polars' own SQL."""
    root = exp.Paren(this=tree)  # without the brackets, polars would take a trailing word for an alias
    for node in list(root.dfs()):
        _shorten(node)
    if max(node.depth for node in root.find_all(exp.Column, exp.Literal, exp.Paren)) > MOST_DEPTH:
        raise ExpressionError(TOO_DEEP)
    for node in reversed(list(root.this.bfs())):
        place = exp.Null()
        node.replace(place)
        place.replace(_rewritten(node, columns))
    _settle_aggregates(root, aggregated=aggregated)
    return root.sql(DIALECT, copy=False, normalize_functions=False)


def _shorten(node: exp.Expr) -> None:
    """Brackets a long chain in runs: polars takes cubic time over its depth."""
    kinds = (exp.Add, exp.Sub) if isinstance(node, exp.Add | exp.Sub) else (type(node),)
    if not isinstance(node, exp.Add | exp.Sub | exp.Mul | exp.And | exp.Or) or isinstance(node.parent, kinds):
        return
    links: list[exp.Expr] = []
    first: exp.Expr = node
    while isinstance(first, kinds):
        links.append(first)
        first = first.this
    if len(links) <= LONGEST_CHAIN:
        return
    node.replace(_in_runs(kinds[0], [first, *map(_signed, reversed(links))]))


def _in_runs(join: Callable[..., exp.Expr], terms: Sequence[exp.Expr]) -> exp.Expr:
    starts = range(0, len(terms), LONGEST_CHAIN)
    return _chain(join, [_chain(join, terms[start : start + LONGEST_CHAIN]) for start in starts])


def _signed(link: exp.Expr) -> exp.Expr:
    term: exp.Expr = link.expression
    return exp.Neg(this=exp.Paren(this=term)) if isinstance(link, exp.Sub) else term


def _chain(join: Callable[..., exp.Expr], terms: Sequence[exp.Expr]) -> exp.Expr:
    return exp.Paren(this=functools.reduce(lambda left, right: join(this=left, expression=right), terms))


def _rewritten(node: exp.Expr, columns: Mapping[str, Column]) -> exp.Expr:
    """The node as polars should compute it. Its children are rewritten already."""
    match node:
        case exp.Add() | exp.Sub() | exp.Neg():
            return _with_operands(node, _countable)
        case exp.Mul():
            return _with_operands(node, _double)
        case exp.Div() | exp.Mod():
            node.set("expression", _nonzero(node.expression))
        case exp.And() | exp.Or():
            return _with_operands(node, lambda operand: _condition(operand, columns))
        case exp.Is() if isinstance(node.expression, exp.Boolean):
            node.set("this", _condition(node.this, columns))
        case exp.Pow() | exp.IntDiv():
            name = "pow" if isinstance(node, exp.Pow) else "div"
            return _function(_call(name, node.this, node.expression), columns)
        case exp.Anonymous():
            return _function(node, columns)
        case exp.Case():
            return _case(node, columns)
        case exp.Cast():
            return _cast(node)
    return node


def _function(call: exp.Anonymous, columns: Mapping[str, Column]) -> exp.Expr:
    match call.name, call.expressions:
        case "log", [_]:
            raise ExpressionError("log() has another base in each dialect of SQL. Write ln(x), log10(x) or log(2, x).")
        case "log", [base, value]:
            return _logarithm(_call("log", value, base))
        case "log2" | "log10", _:
            return _logarithm(call)
        case "pow" | "power", [base, exponent]:
            return _finite(_call("pow", _double(base), _double(exponent)))
        case "div", [dividend, divisor]:
            return _call("div", dividend, _nonzero(divisor))
        case "round", [value, *digits] if len(digits) < 2:
            return _rounded(value, *digits)
        case "if", [condition, then, otherwise]:
            return _case(exp.Case(ifs=[exp.If(this=condition, true=then)], default=otherwise), columns)
        case "sum", [value]:
            return _call("sum", _countable(value))
    return _finite(call) if call.name in PARTIAL else call


def _settle_aggregates(root: exp.Expr, *, aggregated: bool) -> None:
    """Rewrites each sum() and corr() in place, together with its filter and its window."""
    for call in [call for call in root.find_all(exp.Anonymous) if call.name in ("sum", "corr")]:
        whole: exp.Expr = call
        while isinstance(whole.parent, exp.Filter | exp.Window) and whole.arg_key == "this":
            whole = whole.parent
        place = whole.replace(exp.Null())
        if call.name == "corr":
            place.replace(_call("nullif", whole, _as(exp.Literal.string("NaN"), "double")))
        elif aggregated or isinstance(whole, exp.Window) or place.find_ancestor(exp.Window):
            place.replace(whole)
        else:
            # polars splits a plain sum among its threads, which moves the last bits. A window's is added in order.
            place.replace(exp.Window(this=whole, partition_by=[exp.column(WHOLE_TABLE, quoted=True)], over="OVER"))


def _call(name: str, *arguments: exp.Expr) -> exp.Anonymous:
    return exp.Anonymous(this=name, expressions=list(arguments))


def _with_operands(node: exp.Expr, change: Callable[[exp.Expr], exp.Expr]) -> exp.Expr:
    for side in ("this", "expression"):
        if (operand := node.args.get(side)) is not None:
            node.set(side, change(operand))
    return node


def _as(value: exp.Expr, kind: str) -> exp.Expr:
    return exp.Cast(this=value, to=exp.DataType.build(kind))


def _double(value: exp.Expr) -> exp.Expr:
    """The value as a double, since whole numbers would wrap around."""
    return value if isinstance(value, exp.Mul) else _as(value, "double")


def _countable(value: exp.Expr) -> exp.Expr:
    """A condition as a signed number. polars counts without a sign, so a difference of counts would wrap around."""
    return _as(value, "bigint") if isinstance(value.unnest(), CONDITIONS) else value


def _nonzero(divisor: exp.Expr) -> exp.Expr:
    return _call("nullif", divisor, exp.Literal.number(0))


def _condition(value: exp.Expr, columns: Mapping[str, Column]) -> exp.Expr:
    """The value as a condition: a binary column becomes `column = 1`."""
    column = value.unnest()
    if isinstance(column, exp.Column) and columns[column.name].type == "binary":
        return exp.Paren(this=exp.EQ(this=column, expression=exp.Literal.number(1)))
    return value


def _again(value: exp.Expr) -> exp.Expr:
    """A copy. Each doubles the tree, so that nesting must be bounded."""
    if sum(1 for _ in value.walk()) > MOST_NODES:
        raise ExpressionError(TOO_DEEP)
    return value.copy()


def _finite(value: exp.Expr) -> exp.Expr:
    """The value where it is finite, and unknown elsewhere: polars takes NaN to be above every number."""
    exists = exp.LT(this=_call("abs", _again(value)), expression=_as(exp.Literal.string("inf"), "double"))
    return exp.Case(ifs=[exp.If(this=exists, true=value)])


def _logarithm(quotient: exp.Expr) -> exp.Expr:
    """The logarithm to 14 places. polars divides two logarithms, by which that of 1,000 would fall just short of 3."""
    return _finite(_call("round", quotient, exp.Literal.number(14)))


def _rounded(value: exp.Expr, digits: exp.Expr | None = None) -> exp.Expr:
    """The value rounded with halves away from zero, where polars would take them to the even neighbour."""
    nudged = exp.Mul(this=_as(value, "double"), expression=exp.Literal.number(NUDGE))
    if not isinstance(digits, exp.Neg) or not digits.this.is_int:
        return _call("round", nudged, *filter(None, [digits]))
    step = f"1e{digits.this.name}"
    steps = _call("round", exp.Div(this=nudged, expression=exp.Literal.number(step), typed=True))
    return exp.Paren(this=exp.Mul(this=steps, expression=exp.Literal.number(step)))


def _case(case: exp.Case, columns: Mapping[str, Column]) -> exp.Expr:
    """The case with an `else` that takes the rows where every condition is false, and none where one is unknown."""
    branches = case.args["ifs"]
    for branch in branches:
        if case.this is None:
            branch.set("this", _condition(branch.this, columns))
        else:
            branch.set("this", exp.EQ(this=exp.Paren(this=_again(case.this)), expression=exp.Paren(this=branch.this)))
    if (otherwise := case.args.get("default")) is None:
        return exp.Case(ifs=branches)
    any_holds = _in_runs(exp.Or, [exp.Paren(this=_again(branch.this)) for branch in branches])
    return exp.Case(ifs=[*branches, exp.If(this=exp.Not(this=any_holds), true=otherwise)])


def _cast(cast: exp.Cast) -> exp.Expr:
    """The cast, widened to the 64 bits that every column has."""
    kind = exp.DataType.build(WIDE_TYPES[cast.to.this]) if cast.to.this in WIDE_TYPES else cast.to
    if isinstance(cast, exp.TryCast):  # which PostgreSQL lacks
        return _call("try_cast", exp.Alias(this=cast.this, alias=exp.var(kind.sql(DIALECT))))
    return exp.Cast(this=cast.this, to=kind)
