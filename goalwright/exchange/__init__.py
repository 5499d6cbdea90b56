"""A lattice and its edits as files."""

TEXT_HEADING = "# The goals of "

FORMATS = {
    "text": (".txt", ".goals", ".text"),
    "turtle": (".ttl", ".turtle"),
    "dot": (".dot", ".gv"),
    "graphml": (".graphml",),
    "json": (".json",),
    "svg": (".svg",),
}
