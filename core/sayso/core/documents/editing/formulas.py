"""A formula as it is typed, and as a file must store it."""

import re

from sayso.core.base.errors import CallError
from sayso.core.documents.references import TEXT_IN_FORMULA

_MAX_LENGTH = 8192
_FUNCTION = re.compile(rf"(?<![\w.])([A-Za-z][\w.]*)\(|{TEXT_IN_FORMULA}")

_SPILLING = set(
    """BYCOL BYROW CHOOSECOLS CHOOSEROWS DROP EXPAND FILTER GROUPBY HSTACK MAKEARRAY MAP PIVOTBY RANDARRAY
    SCAN SEQUENCE SORT SORTBY TAKE TEXTSPLIT TOCOL TOROW UNIQUE VSTACK WRAPCOLS WRAPROWS""".split()  # noqa: SIM905
)
"""These give a result of many cells."""
_NEWER = _SPILLING | set(
    """ACOT ACOTH AGGREGATE ARABIC ARRAYTOTEXT BASE BETA.DIST BETA.INV BINOM.DIST BINOM.DIST.RANGE BINOM.INV
    BITAND BITLSHIFT BITOR BITRSHIFT BITXOR CEILING.MATH CEILING.PRECISE CHISQ.DIST CHISQ.DIST.RT CHISQ.INV
    CHISQ.INV.RT CHISQ.TEST COMBINA CONCAT CONFIDENCE.NORM CONFIDENCE.T COT COTH COVARIANCE.P COVARIANCE.S CSC
    CSCH DAYS DECIMAL ENCODEURL ERF.PRECISE ERFC.PRECISE EXPON.DIST F.DIST F.DIST.RT F.INV F.INV.RT F.TEST
    FILTERXML FLOOR.MATH FLOOR.PRECISE FORECAST.ETS FORECAST.LINEAR FORMULATEXT GAMMA GAMMA.DIST GAMMA.INV
    GAMMALN.PRECISE GAUSS HYPGEOM.DIST IFNA IFS IMAGE ISFORMULA ISOWEEKNUM LOGNORM.DIST LOGNORM.INV MAXIFS
    MINIFS MODE.MULT MODE.SNGL MUNIT NEGBINOM.DIST NORM.DIST NORM.INV NORM.S.DIST NORM.S.INV NUMBERVALUE
    PDURATION PERCENTILE.EXC PERCENTILE.INC PERCENTOF PERCENTRANK.EXC PERCENTRANK.INC PERMUTATIONA PHI
    POISSON.DIST QUARTILE.EXC QUARTILE.INC RANK.AVG RANK.EQ REGEXEXTRACT REGEXREPLACE REGEXTEST RRI SEC SECH
    SHEET SHEETS SKEW.P STDEV.P STDEV.S SWITCH T.DIST T.DIST.2T T.DIST.RT T.INV T.INV.2T T.TEST TEXTAFTER
    TEXTBEFORE TEXTJOIN UNICHAR UNICODE VALUETOTEXT VAR.P VAR.S WEBSERVICE WEIBULL.DIST XLOOKUP XMATCH XOR
    Z.TEST""".split()  # noqa: SIM905
)
"""Functions since Excel 2007. A file names them with a prefix, or Excel shows #NAME?."""
_UNQUOTED = re.compile(TEXT_IN_FORMULA + r"|\{[^{}]*\}")


def stored_formula(typed: str) -> tuple[str, bool]:
    """The text to store, and whether it must be stored as an array formula.

    Excel calls a whole file damaged if one formula is, so this raises `CallError` for one that it doubts.
    """
    import formualizer

    try:
        if len(typed) > _MAX_LENGTH or re.search(r"[;|，（）\0-\x08\x0b-\x1f]", _UNQUOTED.sub("", typed)):
            raise ValueError("write it in English notation, with commas between arguments")
        formualizer.parse(typed)
    except Exception as error:  # The parser has several kinds of its own.
        raise CallError(f"{typed[:200]} is not a valid formula: {error}") from error
    names = [found[1].upper() for found in _FUNCTION.finditer(typed) if found[1]]
    if (
        unwritable := {"LET", "LAMBDA"} & set(names)
        or {typed[1:].partition("(")[0].strip().upper()} & _SPILLING
    ):
        raise CallError(f"{min(unwritable)} cannot be written here. Use formulas that each give one value.")
    return _FUNCTION.sub(_prefixed, typed[1:]), not _SPILLING.isdisjoint(names)


def _prefixed(found: re.Match[str]) -> str:
    if not found[1] or found[1].startswith("_"):
        return found[0]
    name = found[1].upper()
    prefix = "_xlfn._xlws." if name in ("FILTER", "SORT") else "_xlfn." if name in _NEWER else ""
    return f"{prefix}{name}("
