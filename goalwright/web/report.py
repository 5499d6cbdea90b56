"""An episode as one HTML file: the page's viewer, with its modules and the recording inside."""

import base64
import gzip
import json
import re
from html import escape
from importlib.resources import files

from msgspec.structs import replace

from goalwright.drawing.svg import stylesheet
from goalwright.outputs import folders_of, shareable
from goalwright.verbs import Verbs
from goalwright.web import recording
from kb.files import without_folders
from reasoner.storage.encoding import encode
from reasoner.trace import Episode

_IMPORT = re.compile(r'(?<=from ")\./([\w-]+\.js)(?=")')
_PAGE = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="content-security-policy"
      content="default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'">
<title>{title}</title>
<style>{styles}</style>
<script type="importmap">{modules}</script>
<body>
<header class="bar"><h1 class="brand">goalwright</h1><p>{title}</p></header>
<main id="viewer"><noscript>The board and the traces need JavaScript.</noscript></main>
<script id="recording" type="application/gzip">{recording}</script>
<script type="module">import "report.js";</script>
</html>
"""


def report(agent: Verbs, episode: Episode) -> str:
    """Return the page of a stored episode. It names the game's file, but not the folder that it lies in."""
    folders = folders_of(agent.loader)
    (shared,) = shareable([replace(episode, settings={})], folders)
    traces, lattices = recording.traces(agent, shared), agent.archive.lattices(episode.id)
    drawings = [recording.chain(lattices.at(chain["since"]), chain["goals"]) for chain in traces["chains"]]
    story = replace(agent.story(episode.id), episode=shared)
    content = encode(
        {"traces": traces, "film": recording.film(agent, episode.id), "drawings": drawings, "story": story}
    )
    content = without_folders(content.decode(), folders).encode()
    return _PAGE.format(
        title=escape(f"{shared.player} on {shared.game}"),
        styles=stylesheet() + _static("base.css") + _static("viewer.css") + _static("board.css") + _static("story.css"),
        modules=json.dumps({"imports": _modules("report.js")}),
        recording=base64.b64encode(gzip.compress(content, 6, mtime=0)).decode(),
    )


def _modules(first: str) -> dict[str, str]:
    """Return a module and all that it imports as data addresses, by the bare names that they then import."""
    modules, names = {}, [first]
    for name in names:
        source = _static(name)
        names += [other for other in _IMPORT.findall(source) if other not in names]
        modules[name] = "data:text/javascript;base64," + base64.b64encode(_IMPORT.sub(r"\1", source).encode()).decode()
    return modules


def _static(name: str) -> str:
    return (files(__package__) / "static" / name).read_text(encoding="utf-8")
