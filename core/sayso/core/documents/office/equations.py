"""Writes an Office equation on one line, as people type one: (a+b)/2, √(x), ∑_(i=1)^n x_i."""

from sayso.core.documents.office.package import Element, child, is_on, setting, tag_of


def linear(element: Element | None) -> str:
    if element is None:
        return ""
    tag = tag_of(element)

    def part(name: str) -> str:
        return linear(child(element, name))

    def option(name: str, default: str) -> str:
        value = setting(element, f"{tag}Pr", name)
        return default if value is None else value

    def scripts() -> str:
        return "".join(
            sign + _grouped(part(name)) for sign, name in (("_", "sub"), ("^", "sup")) if part(name)
        )

    def each(name: str) -> list[str]:
        return [linear(item) for item in element.iterchildren("{*}" + name)]

    match tag:
        case "t":
            return (element.text or "").replace("\u2061", "")  # an invisible mark after a function's name
        case "f":
            bar = " over " if option("type", "bar") == "noBar" else "/"
            return f"({_grouped(part('num'))}{bar}{_grouped(part('den'))})"
        case "sSup" | "sSub" | "sSubSup":
            return _grouped(part("e")) + scripts() + " "
        case "sPre":
            return f"{scripts()} {part('e')}"
        case "rad":
            degree = "" if is_on(option("degHide", "")) else part("deg")
            return f"({part('e')})^(1/{_grouped(degree)})" if degree else f"√({part('e')})"
        case "nary":
            return f"{option('chr', '∫')}{scripts()} {part('e')}"
        case "d":
            return option("begChr", "(") + option("sepChr", "|").join(each("e")) + option("endChr", ")")
        case "func":
            return f"{part('fName').strip()} {_grouped(part('e'))}"
        case "limLow" | "limUpp":
            return f"{part('e')}{'_' if tag == 'limLow' else '^'}{_grouped(part('lim'))} "
        case "acc" | "bar":
            return _grouped(part("e")) + option("chr", "\u0302" if tag == "acc" else "\u0305")
        case "m":
            return f"[{'; '.join(each('mr'))}]"
        case "mr" | "eqArr":
            return (", " if tag == "mr" else "; ").join(each("e"))
    return "" if tag == "del" or tag.endswith("Pr") else "".join(map(linear, element))


def _grouped(text: str) -> str:
    """In brackets, unless it is one number or one letter."""
    text = text.strip()
    is_enclosed = text[:1] == "(" and text.find(")") == len(text) - 1
    return text if len(text) == 1 or text.replace(".", "").isdigit() or is_enclosed else f"({text})"
