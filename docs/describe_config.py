"""The config model, for people and editors. `make docs` runs this."""

import json
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from grayling.workflow.config import Config
from grayling.workflow.paths import EXAMPLE

_EXAMPLE = {
    "samples": "config/samples.csv",
    "reference.transcripts": f"{EXAMPLE}/transcripts.fa",
    "reference.genome": f"{EXAMPLE}/genome.fa",
    "reference.gtf": f"{EXAMPLE}/genes.gtf",
}
_TRUTH = {"compare.truth": {name: f"{EXAMPLE}/{name}_truth.tsv" for name in ("sample1", "sample2")}}
_INTRODUCTION = f"""\
# Grayling's config. Relative paths, here and in the sample sheet, start from the working directory.
# As written it runs an example: the files under {EXAMPLE}/ are simulated when something names them.
# For your own data, replace every path that leads there. A commented key shows its default.
"""
_PAGE = "docs/reference/config.md"
_KEYS_HEADING = "## Keys\n"
_TYPES = {"string": "path", "array": "list of paths", "boolean": "true or false", "object": "sample: path"}


def json_schema() -> dict[str, Any]:
    schema = Config.model_json_schema()
    for section in (schema, *schema["$defs"].values()):
        for name, field in section["properties"].items():
            # An optional key may be left blank.
            if name not in section.get("required", ()) and {"type": "null"} not in field.get("anyOf", ()):
                notes = {key: field.pop(key) for key in ("description", "default") if key in field}
                section["properties"][name] = {"anyOf": [field, {"type": "null"}], **notes}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def commented_config(with_truth: bool = False) -> str:
    values: dict[str, Any] = {**_EXAMPLE, **(_TRUTH if with_truth else {})}
    lines = [_INTRODUCTION.rstrip()]
    for key, field, is_section in _fields():
        *section, name = key.split(".")
        indent = "  " * len(section)
        choices = f" Values: {_values(field)}." if "`" in _values(field) else ""
        comment = f"{field['description']}{choices.replace('`', '')}"
        lines += [] if section else [""]
        lines += textwrap.wrap(comment, 120, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}# ")
        value = values.get(key)
        if is_section:
            lines.append(f"{name}:")
        elif isinstance(value, dict):
            lines += [f"{indent}{name}:", *(f"{indent}  {sample}: {path}" for sample, path in value.items())]
        else:
            lines.append(f"{indent}{name}: {value}" if value else f"{indent}# {name}: {_default(field)}".rstrip())
    return "\n".join(lines) + "\n"


def key_reference() -> str:
    rows = [
        f"| `{key}` | {_values(field)} | {f'`{_default(field)}`' if _default(field) else ''} | {field['description']} |"
        for key, field, is_section in _fields()
        if not is_section
    ]
    return "\n".join([_KEYS_HEADING, "| Key | Values | Default | Meaning |", "|---|---|---|---|", *rows]) + "\n"


def generated_files(checkout: Path) -> dict[str, str]:
    """Text by path within the checkout. In the manual's page, only the last section is generated."""
    page = (checkout / _PAGE).read_text()
    return {
        "config/config.yaml": commented_config(with_truth=True),
        _PAGE: page.partition(_KEYS_HEADING)[0] + key_reference(),
        "workflow/schemas/config.schema.json": json.dumps(json_schema(), indent=2) + "\n",
    }


def _fields() -> Iterator[tuple[str, dict[str, Any], bool]]:
    schema = Config.model_json_schema()
    for name, field in schema["properties"].items():
        yield name, field, "$ref" in field
        if "$ref" in field:
            section = schema["$defs"][field["$ref"].rpartition("/")[2]]
            yield from ((f"{name}.{key}", inner, False) for key, inner in section["properties"].items())


def _default(field: dict[str, Any]) -> str:
    default = field.get("default")
    return "" if default in (None, [], {}) else json.dumps(default).strip('"')


def _values(field: dict[str, Any]) -> str:
    forms = [form for form in field.get("anyOf", [field]) if form.get("type", "null") != "null"]
    return field.get("format") or " or ".join(_form(form) for form in forms)


def _form(form: dict[str, Any]) -> str:
    if "enum" in form:
        return ", ".join(f"`{choice}`" for choice in form["enum"])
    if "enum" in form.get("items", {}):
        return f"any of {_form(form['items'])}"
    if "$ref" in str(form) and form["type"] == "object":
        return "name: settings"
    if "maximum" in form:
        return f"{form['minimum']} to {form['maximum']:,}" if "minimum" in form else f"up to {form['maximum']:,}"
    return str(form.get("format", _TYPES.get(form["type"], form["type"])))


if __name__ == "__main__":
    for name, text in generated_files(Path()).items():
        Path(name).write_text(text)
