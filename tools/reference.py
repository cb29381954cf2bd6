"""The API reference, as Markdown, from the docstrings."""

import importlib
import inspect
import pkgutil
import re
import textwrap
from typing import Any

import posegp

# A line that ends in a colon, above an indented block: "Args:", "Attributes:" and the like.
SECTION = re.compile(r"^([A-Z][a-z]+):\n((?:(?: {4}.*)?\n)+)", re.MULTILINE)


def _section(match: re.Match[str]) -> str:
    entries = re.split(r"\n(?=[*\w]+(?:, \w+)*: )", textwrap.dedent(match[2]).strip())
    items = [re.sub(r"^([*\w]+(?:, \w+)*): ", r"`\1`: ", " ".join(it.split())) for it in entries]
    return f"\n**{match[1]}**\n\n" + "".join(f"- {item}\n" for item in items) + "\n"


def prose(thing: Any) -> str:
    """A docstring as Markdown. Outside code, signs such as < and * stay text."""
    text = inspect.cleandoc(thing.__doc__ or "") + "\n"
    text = re.sub(r"(`[^`]*`)|([<*$])", lambda found: found[1] or "\\" + found[2], text)
    return SECTION.sub(_section, text)


def _call(name: str, thing: Any) -> str:
    signature = inspect.signature(thing)
    bare = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
    bare = [p for p in bare if p.name not in ("self", "cls")]
    text = re.sub(r"<function (\w+) at \w+>", r"\1", f"{name}{inspect.Signature(bare)}")
    return "\n".join(textwrap.wrap(text, 90, subsequent_indent="    "))


def _is_ours(thing: Any) -> bool:
    return getattr(getattr(thing, "fget", thing), "__module__", "").startswith("posegp")


def _entry(name: str, thing: Any) -> list[str]:
    is_error = inspect.isclass(thing) and issubclass(thing, Exception)  # these have no signature
    call = "" if is_error else f"```python\n{_call(name, thing)}\n```"
    lines = [f"### {name}", call, prose(thing)]
    for attribute, member in inspect.getmembers_static(thing) if inspect.isclass(thing) else []:
        if not attribute.startswith("_") and _is_ours(member) and member.__doc__:
            if isinstance(member, property):
                lines += [f"#### `.{attribute}`", prose(member)]
            elif inspect.isroutine(member):
                lines += [
                    f"#### `.{' '.join(_call(attribute, getattr(thing, attribute)).split())}`",
                    prose(member),
                ]
    return lines


def pages() -> dict[str, str]:
    """One page for each part of the package, such as "gp", with a section for each module."""
    found: dict[str, list[str]] = {}
    for info in pkgutil.walk_packages(posegp.__path__, "posegp."):
        if "._" in info.name:
            continue
        module, part = importlib.import_module(info.name), info.name.split(".")[1]
        level = "##" if part in found else "#"
        lines = found.setdefault(part, [])
        lines += [f"{level} {info.name}", prose(module)]
        for name, thing in vars(module).items():
            is_code = inspect.isclass(thing) or inspect.isfunction(inspect.unwrap(thing))
            if is_code and not name.startswith("_") and thing.__module__ == info.name:
                lines += _entry(name, thing)
    return {part: "\n\n".join(lines) for part, lines in found.items()}
