"""The JSON Schema of plans as people write them, short forms included, for editors."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from planlock.methods.registry import catalogue
from planlock.plan.schema import Plan
from planlock.stats.corrections import CORRECTIONS

SCALAR = {"type": ["string", "number", "boolean", "null"]}
LIST = {"type": "array"}
SHORT_FORMS: dict[str, list[dict[str, Any]]] = {
    "Column": [{"enum": ["id", "text", "number", "binary", "datetime"]}, {"type": "string", "pattern": r"\.\."}, LIST],
    "Compare": [{"type": "string"}, LIST],
    "Describe": [{"type": "string"}, LIST],
    "Seeds": [{"type": "string"}, LIST],
    **{name: [SCALAR] for name in ("Derived", "Distribution", "Existing", "Expectation", "SmallestEffect")},
}


class _AsWritten(GenerateJsonSchema):
    """An editor types scalars by YAML's rules, where planlock reads them as text; one value may stand for a list."""

    def str_schema(self, schema: Any) -> dict[str, Any]:
        return dict(SCALAR)

    def tuple_schema(self, schema: Any) -> dict[str, Any]:
        listed = super().tuple_schema(schema)
        item = listed.get("items") or listed["prefixItems"][0]
        item = {"anyOf": [item, {"type": "string"}]}
        return {"anyOf": [{"type": "array", "items": item}, item]}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def json_schema() -> dict[str, Any]:
    tests = catalogue()
    models = [(model, "validation") for model in (Plan, *tests.values())]
    parts = models_json_schema(models, schema_generator=_AsWritten)[1]["$defs"]  # type: ignore[arg-type]
    for name, test in tests.items():
        parts[test.__name__]["properties"]["name"] = {"const": name}
    parts["Test"] = {
        "anyOf": [{"enum": list(tests)}, *({"$ref": f"#/$defs/{test.__name__}"} for test in tests.values())]
    }
    parts["Family"]["properties"]["correction"] = {"enum": list(CORRECTIONS), "default": "holm"}
    parts["Plan"]["properties"]["registration"] = {"type": ["object", "string"]}
    for name, forms in SHORT_FORMS.items():
        parts[name] = {"anyOf": [parts[name], *forms]}
    plan = parts.pop("Plan") | {"title": "A planlock analysis plan"}
    return {"$schema": _AsWritten.schema_dialect, **plan, "$defs": parts}
