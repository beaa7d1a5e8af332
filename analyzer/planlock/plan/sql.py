"""SQL expressions over a table's columns. They can reach neither files, the clock nor randomness.

polars opens files and reads the clock while it parses, so the words are judged before it sees them.
"""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

import polars as pl

from planlock.errors import listing, suggestion
from planlock.model.fields import ColumnType
from planlock.plan.data_schema import Column

MOST_TOKENS = 2000
TOKEN = re.compile(
    r"""\s*(?:(?P<text>'(?:[^']|'')*')|(?P<quoted>"[^"]*"|`[^`]*`)|(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"""
    r"""|(?P<word>\w+)|(?P<sign><>|!=|<=|>=|==|--|/\*|::|\|\||\S))"""
)
KEYWORDS = frozenset(
    """and or not in is null true false between like ilike case when then else end as over partition by order asc desc
    nulls first last rows range unbounded preceding following current row distinct filter where from for escape both
    leading trailing date time timestamp interval year month day hour minute second dow isodow doy week quarter epoch
    int integer bigint float double precision real text varchar boolean""".split()  # noqa: SIM905
)
FUNCTIONS = frozenset(
    """abs ceil ceiling floor round sign trunc exp ln log log2 log10 log1p pow power sqrt cbrt mod div pi sin cos tan
    asin acos atan atan2 degrees radians coalesce greatest least if ifnull nullif cast try_cast concat concat_ws
    starts_with ends_with left right length char_length lower upper initcap trim ltrim rtrim lpad rpad replace reverse
    regexp_like split_part strpos position substr substring strptime strftime date date_part extract avg count min max
    sum median stddev stddev_samp stdev variance var var_samp quantile_cont quantile_disc corr covar covar_pop
    covar_samp row_number rank dense_rank lag lead first_value last_value""".split()  # noqa: SIM905
)
SPELT_OTHERWISE = {"mean": "avg", "average": "avg", "sd": "stddev", "std": "stddev", "ifelse": "if", "n": "count"}
NEED_ORDER = frozenset({"row_number", "lag", "lead", "first_value", "last_value"})
PARTIAL = frozenset({"ln", "log", "log2", "log10", "log1p", "sqrt", "pow", "power", "asin", "acos", "corr", "mod"})
DTYPES: dict[ColumnType, pl.DataType] = {
    "id": pl.String(),
    "text": pl.String(),
    "number": pl.Float64(),
    "binary": pl.Int64(),
    "datetime": pl.Datetime("us"),
    "category": pl.String(),
}
Token = tuple[str, str]


class ExpressionError(ValueError):
    pass


def _tokens(sql: str) -> list[Token]:
    straight = sql if "'" in sql else sql.replace("‘", "'").replace("’", "'")
    tokens = [(match.lastgroup or "", match[match.lastgroup or 0]) for match in TOKEN.finditer(straight)]
    if len(tokens) > MOST_TOKENS:
        raise ExpressionError(f"The expression is past the limit of {MOST_TOKENS:,} words and signs.")
    return tokens


def _column(token: Token, columns: Mapping[str, Column]) -> str | None:
    name = token[1][1:-1] if token[0] == "quoted" else token[1]
    return name if token[0] in ("word", "quoted") and name in columns else None


def _compared_literals(tokens: list[Token]) -> Iterator[tuple[Token, Token]]:
    """Each operand with a literal that it is tested to equal."""
    words = [text.lower() for _, text in tokens]
    for at, word in enumerate(words[1:-1], 1):
        if word in ("=", "==", "<>", "!="):
            yield tokens[at - 1], tokens[at + 1]
            yield tokens[at + 1], tokens[at - 1]
        elif word == "in" and words[at + 1] == "(":
            end = words.index(")", at) if ")" in words[at:] else len(words)
            yield from ((tokens[at - 1 - (words[at - 1] == "not")], token) for token in tokens[at + 2 : end])
        elif word == "when" and "case" in words[:at] and words[at + 2 : at + 3] == ["then"]:
            yield tokens[max(i for i in range(at) if words[i] == "case") + 1], tokens[at + 1]


def _vetted(sql: str, columns: Mapping[str, Column]) -> str:
    """The expression with its columns quoted, so that one may be called `group` or `order`."""
    tokens, parts = _tokens(sql), []
    words = [text.lower() for _, text in tokens]
    for at, (token, word) in enumerate(zip(tokens, words, strict=True)):
        following, name = words[at + 1 : at + 2], _column(token, columns)
        if token[0] == "word" and following == ["("] and (word in FUNCTIONS or word not in KEYWORDS):
            if word in SPELT_OTHERWISE:
                raise ExpressionError(f"In SQL, {word}() is written {SPELT_OTHERWISE[word]}().")
            if word not in FUNCTIONS:
                raise ExpressionError(
                    f"{token[1]}() is not allowed: an expression is a function of the data alone. "
                    f"{suggestion(word, sorted(FUNCTIONS))}"
                )
            if word in NEED_ORDER and "order" not in words[at:]:
                raise ExpressionError(f"{word}() needs over (order by ...): the order of a file's rows is not data.")
            name = None
        elif word in ("select", "with", "table") and not name:
            raise ExpressionError("Subqueries are not allowed. Use a join step to bring in another file.")
        elif word in ("|", "&", "!"):
            raise ExpressionError(f"In SQL, conditions are joined with or, and and not. Write one in place of {word}.")
        elif word in ("--", "/*", ";"):
            raise ExpressionError(f"'{word}' would hide the text after it. Remove it.")
        elif word in KEYWORDS and (following == ["by"] or word in ("by", "end") and "case" in words[:at]):  # noqa: RUF021
            name = None
        elif not name and (token[0] == "quoted" or (token[0] == "word" and word not in KEYWORDS)):
            hint = "Text goes in single quotes, and a name with spaces in double quotes."
            raise ExpressionError(
                f"{token[1]} is not a column. {suggestion(token[1].strip('`' + chr(34)), columns)} {hint}"
            )
        parts.append(f'"{name}"' if name else token[1])
    for operand, (kind, literal) in _compared_literals(tokens):
        if (name := _column(operand, columns)) and (levels := columns[name].levels):
            if kind == "number":
                raise ExpressionError(f"The levels of {name} are text. Quote this: '{literal}'.")
            if kind == "text" and (level := literal[1:-1].replace("''", "'")) not in levels:
                raise ExpressionError(f"'{level}' is not a level of {name}. {suggestion(level, levels)}")
    return " ".join(_without_nan(parts))


def _operand_end(parts: list[str], start: int) -> int:
    depth = 0
    for at in range(start, len(parts)):
        word, following = parts[at].lower(), "".join(parts[at + 1 : at + 2]).lower()
        depth += (word in ("(", "case")) - (word in (")", "end"))
        if depth <= 0 and word not in ("-", "+", "::") and following not in ("(", "over", "filter", "::"):
            return at + 1
    return len(parts)


def _without_nan(parts: list[str]) -> list[str]:
    """polars takes NaN to be above every number. A value that does not exist must be unknown instead."""
    parts = list(parts)
    for at in reversed(range(len(parts))):
        if parts[at] in ("/", "%"):
            end = _operand_end(parts, at + 1)
            parts[at + 1 : end] = ["nullif", "(", *parts[at + 1 : end], ", 0", ")"]
        elif parts[at].lower() in PARTIAL:
            end = _operand_end(parts, at)
            parts[at:end] = ["nullif", "(", *parts[at:end], ", cast('NaN' as double)", ")"]
    return parts


@lru_cache(maxsize=1024)
def _parsed(vetted: str) -> pl.Expr:
    return pl.sql_expr(f"({vetted})")  # without the brackets, a trailing word would pass for an alias


def expression(sql: str, columns: Mapping[str, Column]) -> pl.Expr:
    """To be evaluated on a table whose columns have the types of DTYPES."""
    try:
        return _parsed(_vetted(sql, columns))
    except pl.exceptions.PolarsError as error:
        fix = "Join conditions with and or or, and leave no text after the expression."
        raise ExpressionError(f"This is not one SQL expression ({brief(error)}). {fix}") from None


def brief(error: Exception) -> str:
    return str(error).strip().splitlines()[0]


def result_type(sql: str, columns: Mapping[str, Column], *, aggregated: bool = False) -> ColumnType:
    parsed = expression(sql, columns)
    used = set(parsed.meta.root_names())
    blank = pl.DataFrame({name: pl.Series([None], dtype=DTYPES[columns[name].type]) for name in used} | {"": [0]})
    try:
        result = blank.group_by("").agg(parsed.alias(" ")) if aggregated else blank.with_columns(parsed.alias(" "))
    except pl.exceptions.PolarsError as error:
        kinds = listing(f"{name} is {columns[name].type}" for name in sorted(used))
        dates = any(columns[name].type == "datetime" for name in used)
        cause = "A date is written date '2027-01-05'" if dates else f"This cannot be computed ({brief(error)})"
        raise ExpressionError(f"{cause}. Here {kinds}.") from None
    dtype = result[" "].dtype
    if isinstance(dtype, pl.List):
        raise ExpressionError(
            "This gives a value for each row. Wrap it in avg(), median(), sum(), min(), max() or count()."
        )
    if dtype == pl.Boolean:
        return "binary"
    if dtype.is_numeric() or dtype == pl.String or isinstance(dtype, pl.Date | pl.Datetime):
        return "number" if dtype.is_numeric() else "text" if dtype == pl.String else "datetime"
    raise ExpressionError(
        "This gives no number, text, date or true/false. For a duration, subtract extract(epoch from ...)."
    )
