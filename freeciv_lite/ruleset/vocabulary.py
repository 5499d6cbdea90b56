"""The closed vocabularies of Freeciv's ruleset formats, 2.6 to 3.2 together, in lower case."""

from freeciv_lite.ruleset.model import OUTPUTS


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


RANGES = _words("local tile cadjacent adjacent city traderoute continent player team alliance world")

NUMERIC_KINDS = _words("""
    minsize minyear minculture mintechs maxunitsontile minveteran minmovefrags minhitpoints age mincalfrag
    minforeignpct minlatitude maxlatitude mincities formage maxdistancesq maxregiontiles""")

# Kinds whose names are defined in files that are not read, or by the server.
OPEN_KINDS = _words("""
    nation nationgroup nationality originalowner style achievement good counter action ai diplrel diplreltile
    diplreltileother diplrelunitany diplrelunitanyother serversetting topology wrap activity citystatus playerstate
    unitstate tilerel unitflag unitclassflag terrainflag extraflag roadflag baseflag techflag buildingflag citytile""")

WORDS = {
    "outputtype": frozenset(OUTPUTS),
    "terrainclass": _words("land oceanic"),
    "buildinggenus": _words("greatwonder smallwonder improvement special convert"),
    "terrainalter": _words("canirrigate canmine canroad canbase"),
}
