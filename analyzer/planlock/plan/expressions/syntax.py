"""From the text of an expression to a tree that is a function of the table's columns alone."""

import re
from collections.abc import Iterator, Mapping, Sequence

from sqlglot import exp
from sqlglot.dialects.postgres import Postgres
from sqlglot.errors import ParseError, TokenError
from sqlglot.tokenizer_core import Token, TokenType

from planlock.core.errors import suggestion
from planlock.plan.data_schema import Column

DIALECT = Postgres()
MOST_TOKENS = 2000
QUOTED = r"'[^']*'" + r'|"[^"]*"'
OVER_ROWS = frozenset(
    """avg count min max sum median stddev stddev_samp stdev variance var var_samp quantile_cont quantile_disc corr
    covar covar_pop covar_samp row_number rank dense_rank lag lead first_value last_value""".split()  # noqa: SIM905
)
FUNCTIONS = OVER_ROWS | frozenset(
    """abs ceil ceiling floor round sign trunc exp ln log log2 log10 log1p pow power sqrt cbrt mod div pi sin cos tan
    asin acos atan atan2 degrees radians coalesce greatest least if ifnull nullif cast try_cast concat concat_ws
    starts_with ends_with left right length char_length lower upper initcap trim ltrim rtrim lpad rpad replace reverse
    regexp_like split_part strpos position substr substring strptime strftime date date_part
    extract probit pass_at_k regexp_replace""".split()  # noqa: SIM905
)
WITH_OWN_SYNTAX = {"cast", "try_cast", "extract", "position", "substring", "trim"}
SPELT_OTHERWISE = {"mean": "avg", "average": "avg", "sd": "stddev", "std": "stddev", "ifelse": "if", "n": "count"}
NEED_ORDER = {"row_number", "lag", "lead", "first_value", "last_value"}
BEFORE_BRACKETS = {"and", "or", "not", "in", "between", "case", "when", "then", "else", "over", "filter", "where", "by"}
BEFORE_BRACKETS |= {"like", "ilike", "distinct", "from", "for", "is", "varchar", "float", "both", "leading", "trailing"}
PLAIN = "plain_"  # before a function's name, so that sqlglot does not translate it
NODES = (
    *(exp.Column, exp.Identifier, exp.Literal, exp.Null, exp.Boolean, exp.Paren, exp.Star, exp.Var, exp.Interval),
    *(exp.Neg, exp.Add, exp.Sub, exp.Mul, exp.Div, exp.IntDiv, exp.Mod, exp.Pow, exp.DPipe),
    *(exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE, exp.NullSafeEQ, exp.NullSafeNEQ, exp.Is, exp.In, exp.Between),
    *(exp.Like, exp.ILike, exp.Escape, exp.RegexpLike, exp.RegexpILike, exp.StartsWith),
    *(exp.And, exp.Or, exp.Not, exp.Case, exp.If, exp.Anonymous, exp.Distinct),
    *(exp.Cast, exp.DataType, exp.DataTypeParam, exp.Extract, exp.StrPosition, exp.Substring, exp.Trim),
    *(exp.Window, exp.WindowSpec, exp.Order, exp.Ordered, exp.Filter, exp.Where),
)
TOO_DEEP = "The expression is nested past the limit. Split it over several derive steps."
NOT_ONE = "This is not one SQL expression ({}). Join conditions with and or or, and leave no text after the expression."


class ExpressionError(ValueError):
    pass


class UnknownColumnError(ExpressionError):
    def __init__(self, name: str, columns: Mapping[str, Column]) -> None:
        hint = "Text goes in single quotes, and a name with spaces in double quotes."
        super().__init__(f"{name} is not a column. {suggestion(name, columns)} {hint}")
        self.name = name


def parse(sql: str, columns: Mapping[str, Column]) -> exp.Expr:
    """The tree, in which every column is declared and every call is an `Anonymous` with its name in lower case."""
    try:
        tokens = _tokens(sql)
        _refuse_signs(tokens)
        [tree] = DIALECT.parser().parse(list(_marked(tokens, columns)), sql)
    except TokenError:
        raise ExpressionError(NOT_ONE.format("a quote never closes")) from None
    except ParseError as error:
        if isinstance(error.__context__, RecursionError):
            raise ExpressionError(TOO_DEEP) from None
        raise ExpressionError(NOT_ONE.format(f"near {error.errors[0]['highlight'] or 'its end'}")) from None
    if tree is None:
        raise ExpressionError(NOT_ONE.format("it is empty"))
    for node in tree.walk():
        _vet(node, columns)
    for column, literal in _compared_literals(tree):
        _require_level(column.name, literal, columns[column.name].levels)
    return tree


def _tokens(sql: str) -> list[Token]:
    straight = sql if "'" in sql else sql.replace("‘", "'").replace("’", "'")
    # PostgreSQL has neither backticks, // nor <=>.
    spellings = {"//": " div ", "<=>": " is not distinct from "}
    standard = re.sub(
        QUOTED + r"|`(?P<name>[^`]*)`|//|<=>",
        lambda match: f'"{match["name"]}"' if match["name"] else spellings.get(match[0], match[0]),
        straight,
    )
    if hidden := re.search(r"--|/\*|;", re.sub(QUOTED, "", standard)):
        raise ExpressionError(f"'{hidden[0]}' would hide the text after it. Remove it.")
    tokens = DIALECT.tokenize(standard)
    if len(tokens) > MOST_TOKENS:
        raise ExpressionError(f"The expression is past the limit of {MOST_TOKENS:,} words and signs.")
    return tokens


def _refuse_signs(tokens: Sequence[Token]) -> None:
    for token in tokens:
        if token.text in ("|", "&", "&&") and not _is_quoted(token):
            raise ExpressionError(
                f"In SQL, conditions are joined with or, and and not. Write one in place of {token.text}."
            )


def _is_quoted(token: Token) -> bool:
    return token.token_type in (TokenType.STRING, TokenType.IDENTIFIER)


def _marked(tokens: Sequence[Token], columns: Mapping[str, Column]) -> Iterator[Token]:
    """The tokens, with columns and functions marked, so that a column may be called `date`, `order` or `end`."""
    operand_due = True
    for index, token in enumerate(tokens):
        word = token.text.lower()
        following = tokens[index + 1].token_type if index + 1 < len(tokens) else None
        if not word.isidentifier() or _is_quoted(token):
            operand_due = not (_is_quoted(token) or token.token_type == TokenType.NUMBER or word in (")", "::"))
        elif word == "div" and not operand_due:
            token.token_type = TokenType.DIV
            operand_due = True
        elif following == TokenType.L_PAREN and word not in BEFORE_BRACKETS:
            _mark_function(token)
        elif operand_due and token.text in columns and following not in (TokenType.STRING, TokenType.FROM):
            token.token_type = TokenType.IDENTIFIER
            operand_due = False
        elif word in ("select", "with", "table"):
            raise ExpressionError("Subqueries are not allowed. Use a join step to bring in another file.")
        elif word.startswith(("current_", "localtime")):
            raise UnknownColumnError(token.text, columns)
        else:
            operand_due = word in BEFORE_BRACKETS
        yield token


def _mark_function(token: Token) -> None:
    name = token.text.lower()
    if name in SPELT_OTHERWISE:
        raise ExpressionError(f"In SQL, {name}() is written {SPELT_OTHERWISE[name]}().")
    if name not in FUNCTIONS:
        raise ExpressionError(
            f"{token.text}() is not allowed: an expression is a function of the data alone. "
            f"{suggestion(name, sorted(FUNCTIONS))}"
        )
    if name not in WITH_OWN_SYNTAX:
        token.token_type = TokenType.VAR
        token.text = PLAIN + name


def _vet(node: exp.Expr, columns: Mapping[str, Column]) -> None:
    if isinstance(node, exp.Alias):
        raise ExpressionError(NOT_ONE.format(f"near {node.alias}"))
    if not isinstance(node, NODES):
        raise ExpressionError(NOT_ONE.format(f"near {node.sql(DIALECT)[:40]}"))
    if isinstance(node, exp.Column):
        if node.table or node.name not in columns:
            raise UnknownColumnError(".".join(part.name for part in node.parts), columns)
        node.this.set("quoted", True)
    if isinstance(node, exp.Anonymous):
        node.set("this", node.name.removeprefix(PLAIN))
        ordered = isinstance(node.parent, exp.Window) and node.parent.args.get("order")
        if node.name in NEED_ORDER and not ordered:
            raise ExpressionError(f"{node.name}() needs over (order by ...): the order of a file's rows is not data.")


def _compared_literals(tree: exp.Expr) -> Iterator[tuple[exp.Column, exp.Literal]]:
    """Each column with a literal that it is tested to equal."""
    for node in tree.find_all(exp.EQ, exp.NEQ, exp.In, exp.Case):
        if isinstance(node, exp.EQ | exp.NEQ):
            pairs = [(node.left, node.right), (node.right, node.left)]
        else:
            values = [branch.this for branch in node.args["ifs"]] if isinstance(node, exp.Case) else node.expressions
            pairs = [(node.this, value) for value in values]
        for column, literal in pairs:
            if isinstance(column, exp.Column) and isinstance(literal, exp.Literal):
                yield column, literal


def _require_level(name: str, literal: exp.Literal, levels: Sequence[str] | None) -> None:
    if levels and not literal.is_string:
        raise ExpressionError(f"The levels of {name} are text. Quote this: '{literal.name}'.")
    if levels and literal.name not in levels:
        raise ExpressionError(f"'{literal.name}' is not a level of {name}. {suggestion(literal.name, levels)}")


def reads_other_rows(sql: str, columns: Mapping[str, Column]) -> bool:
    """Whether it has an aggregate or a window."""
    return any(call.name in OVER_ROWS for call in parse(sql, columns).find_all(exp.Anonymous))
