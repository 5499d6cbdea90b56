"""A lattice and its edits as files."""

FORMATS = {
    "text": (".txt", ".goals", ".text"),
    "turtle": (".ttl", ".turtle"),
    "dot": (".dot", ".gv"),
    "graphml": (".graphml",),
    "json": (".json",),
    "svg": (".svg",),
}
