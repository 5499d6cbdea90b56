"""The verbs of the Python API that need nothing built on top of them. `Agent` adds the rest."""

from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from goalwright.goals import Goals
from goalwright.loader import GameLoader
from goalwright.notebook import Traces
from goalwright.omissions import caveat
from goalwright.registry import GameName, families
from goalwright.results import FamilyInfo, LearningSummary, Listing, RulesSummary
from goalwright.views import Told
from kb.database import KnowledgeBase
from kb.errors import InputError
from reasoner.explain import Explanation
from reasoner.lattice.structure import plain
from reasoner.settings import Settings
from reasoner.storage.archive import Archive
from reasoner.storage.game_store import GameStore
from reasoner.storage.migration import migrate
from reasoner.trace import Episode

if TYPE_CHECKING:  # the verbs that simulate import these when they are called
    from goalwright.debugging.live import Live
    from goalwright.debugging.story import Story
    from goalwright.debugging.worth_log import Values
    from goalwright.editions import EditionEntry, Restored
    from goalwright.experiments.comparison import Comparison
    from goalwright.match_setup import Watch
    from goalwright.rule_updates import Updated
    from goalwright.what_if import WhatIf
    from reasoner.board import Board
    from reasoner.why_not import Refusal

File = str | PathLike[str]


class Verbs:
    """All of `Agent` that the workbench, the demo and the papers' reruns use."""

    def __init__(self, kb: File = "goalwright.db", progress: bool = False) -> None:
        self.kb = KnowledgeBase(kb)
        migrate(self.kb)  # it also refuses a file that is no knowledge base, before any work is done
        self.loader, self.archive = GameLoader(self.kb, progress), Archive(self.kb)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.kb.close()

    def games(self) -> Listing[FamilyInfo]:
        """List the installed games, with their players and settings."""
        return Listing(map(FamilyInfo.of, families()))

    def rules(self, game: GameName, settings: Settings | None = None) -> RulesSummary:
        """Read a game's rules into the knowledge base."""
        ref = self.loader.find(game).configured(settings)
        return RulesSummary.of(ref.name, self.loader.reader.keep(ref).game.rules)

    def learn(
        self,
        game: GameName,
        settings: Settings | None = None,
        practice: int = 0,
        watch: Sequence[File] = (),
        afresh: bool = False,
    ) -> LearningSummary:
        """Learn a game's influences and compile its lattice, as a new edition.

        Edits survive. So do earlier demonstrations, practice and updates of the facts, unless `afresh`.
        """
        ref = self.loader.find(game).configured(settings)
        if practice < 0:
            raise InputError("the number of practice games cannot be negative")
        edition_change = self.loader.learn(ref, practice, [Path(file) for file in watch], afresh)
        lesson = LearningSummary.of(GameStore(self.kb, ref.key), edition_change)
        lesson.notes[:0] = filter(None, [caveat(self.loader.load(ref).game.rules)])
        return lesson

    def editions(self, game: GameName, settings: Settings | None = None) -> "Listing[EditionEntry]":
        """List a game's editions, oldest first."""
        from goalwright.editions import editions

        return editions(self.loader, self.loader.find(game).configured(settings))

    def restore(self, game: GameName, edition: int | None = None, settings: Settings | None = None) -> "Restored":
        """Put an edition's rules, model and lattice back in force; by default, undo the last learning."""
        from goalwright.editions import restore

        return restore(self.loader, self.loader.find(game).configured(settings), edition)

    def delete_editions(self, game: GameName, editions: Sequence[int], settings: Settings | None = None) -> None:
        """Delete editions that are not in force, and free their space."""
        from reasoner.storage.upkeep import delete_editions, free_space

        delete_editions(self.kb, self.loader.find(game).configured(settings).key, list(editions))
        free_space(self.kb)

    def update(self, sparql: str) -> "Listing[Updated]":
        """Change games' rules with a SPARQL update, all or nothing. Each is learned again when next it is needed."""
        from goalwright.rule_updates import update

        return update(self.loader, sparql)

    def relink(self, old: File, new: File) -> list[str]:
        """Say that a game, a board or a folder of them has moved, and return the games' new names."""
        from goalwright.relocation import relink

        return relink(self.kb, old, new)

    def demonstrations(self, game: GameName, folder: File, settings: Settings | None = None) -> Listing[str]:
        """Write the stored demonstrations as files that `learn` can watch, and return their paths."""
        ref = self.loader.find(game).configured(settings)
        model = self.loader.store(ref).model
        return Listing(map(str, self.loader.load(ref).game.export_demonstrations(model, Path(folder))))

    def goals(self, game: GameName, settings: Settings | None = None) -> Goals:
        """Return a game's lattice, to inspect and edit."""
        return Goals(self.loader, self.loader.find(game).configured(settings))

    def tell(self, game: GameName, sentence: str, settings: Settings | None = None) -> Told:
        """Instruct the agent in controlled English, as in "prefer science to gold until turn 50"."""
        return self.goals(game, settings).tell(sentence)

    def play(
        self,
        game: GameName,
        player: str | None = None,
        level: int | None = None,
        seed: int = 0,
        turns: int | None = None,
        settings: Settings | None = None,
        watch: "Watch | None" = None,
    ) -> Episode:
        """Play one episode and store it with its traces. `watch` is called with each turn's board and decisions."""
        from goalwright.match_setup import prepare_episode

        ref = self.loader.find(game)
        kind = ref.player(player)
        ref = ref.configured(settings, kind)
        setup, level = prepare_episode(self.loader, ref, kind, level, seed, turns)
        return setup.store(self.archive, ref.key, setup.play(level, seed, watch))

    def compare(
        self,
        games: GameName | Sequence[GameName],
        players: Sequence[str] = (),
        seeds: Sequence[int] = range(10),
        levels: Sequence[int] | None = None,
        turns: int | None = None,
        settings: Settings | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
        by_level: bool = False,
    ) -> "Comparison":
        """Play every game with every player, level and seed. A setting that is given a list is swept."""
        from goalwright.experiments.comparison import Comparison
        from goalwright.experiments.sweep import Sweep, entries

        self.kb.check_writable()
        games = [games] if isinstance(games, str | PathLike) else games
        names: Sequence[str | None] = players.split(",") if isinstance(players, str) else players or [None]
        entered = entries(self.loader, games, names, settings or {}, turns)
        comparison = Comparison(Sweep(self.loader, entered, levels, seeds).run(workers, scheduler))
        comparison.by_level = by_level
        return comparison

    def why(
        self, episode: int | None = None, turn: int | None = None, actor: str | None = None, action: str | None = None
    ) -> Listing[Explanation]:
        """Explain the decisions of an episode, by default the last: all, or those of a turn, an actor or an action."""
        with self.kb.reading():
            stored = self.archive.episode(episode)
            decisions, lattices = self.archive.decisions(stored.id), self.archive.lattices(stored.id)
        if turn is not None and not 0 <= turn <= max([stored.steps, *(one.turn for one in decisions[-1:])]):
            raise InputError(f"episode {stored.id} has no turn {turn}: it took {stored.steps} steps")
        asked = (
            one
            for one in decisions
            if turn in (None, one.turn)
            and (actor is None or f" {plain(actor)} " in f" {plain(one.actor)} ")
            and (action is None or f" {plain(action)} " in f" {plain(one.action)} ")
        )
        return Traces.of(lattices.explain(asked), lattices)

    def why_not(
        self, action: str, episode: int | None = None, turn: int | None = None, actor: str | None = None
    ) -> "Listing[Refusal]":
        """Say for each actor why it did not take an action."""
        from goalwright.why_not import why_not

        return why_not(self.loader, self.archive.episode(episode), action, turn, actor)

    def try_action(
        self,
        action: str,
        episode: int | None = None,
        turn: int | None = None,
        actor: str | None = None,
        nth: int | None = None,
        seeds: Sequence[int] = (),
        ahead: int | None = None,
    ) -> "WhatIf":
        """Force an action in an episode, play on with and without it, and store nothing. This is `why-not --try`.

        It takes the place of the actor's `nth` decision in that turn, by default the one that it competes with. The
        turn and the actor are by default those of the first answer of `why_not`.
        """
        from goalwright.debugging.questions import try_action

        return try_action(self.loader, self.archive.episode(episode), action, turn, actor, nth, seeds, ahead)

    def what_if(
        self,
        game: GameName,
        edit: str,
        player: str | None = None,
        level: int | None = None,
        seeds: Sequence[int] = (),
        turns: int | None = None,
        settings: Settings | None = None,
        turn: int | None = None,
        episode: int | None = None,
        ahead: int | None = None,
    ) -> "WhatIf":
        """Play the same seeds with and without an edit, such as `disable "GOAL"`, and store nothing.

        What is not given is taken from the game's last episode, if its player uses the lattice and is the one asked.
        With `turn`, both branch from that turn of an episode, by default the game's last, for at most `ahead` turns.
        """
        from goalwright.debugging.questions import try_edit_at
        from goalwright.what_if import what_if

        ref = self.loader.find(game)
        if turn is None and episode is None and ahead is None:
            return what_if(self.loader, ref, edit, player, level, seeds, turns, settings or {})
        if player or level is not None or turns or settings:
            raise InputError("a branch is played as its episode was: give no player, level, turns or settings")
        return try_edit_at(self.loader, ref, episode, turn or 0, edit, seeds, ahead)

    def values(self, turn: int, episode: int | None = None, actor: str | None = None) -> "Values":
        """Return each goal's worth, and each link's share of it, as they were for the first decision of a turn."""
        from goalwright.debugging.questions import values_at

        return values_at(self.loader, self.archive.episode(episode), turn, actor)

    def story(self, episode: int | None = None) -> "Story":
        """Tell an episode in brief: its phases, the goals that it spent most on, its plans and its turning points."""
        from goalwright.debugging.story import story

        return story(self.loader, self.archive.episode(episode))

    def live(
        self,
        game: GameName,
        player: str | None = None,
        level: int | None = None,
        seed: int = 0,
        turns: int | None = None,
        settings: Settings | None = None,
    ) -> "Live":
        """Begin an episode that is played only as far as it is asked to, and that follows edits as they are made."""
        from goalwright.debugging.live import Live

        ref = self.loader.find(game)
        kind = ref.player(player)
        return Live(self.loader, ref.configured(settings, kind), kind, level, seed, turns)

    def boards(self, episode: int | None = None) -> "Iterator[tuple[int, Board]]":
        """Yield each turn of an episode with its board."""
        from goalwright.replay import boards

        return boards(self.loader, self.archive.episode(episode))

    def actions(self, episode: int | None = None) -> str:
        """Return an episode's actions as the text of a file that `replay` reads; for PDDL, a plan."""
        from goalwright.action_files import actions_text

        return actions_text(self.loader, self.archive.episode(episode))

    def replay(
        self, game: GameName, actions: File, level: int | None = None, seed: int = 0, settings: Settings | None = None
    ) -> list[dict[str, Any]]:
        """Return the states that a file of actions, one a line, leads through."""
        from goalwright.action_files import replay

        return replay(self.loader, self.loader.find(game).configured(settings), level, seed, Path(actions))

    def advise(
        self, savegame: File, game: GameName | None = None, player: str | None = None, settings: Settings | None = None
    ) -> Listing[Explanation]:
        """Say what each actor of a saved game should do next, and why. `game` gives the rules, if the file does not."""
        from goalwright.advice import advise

        return advise(self.loader, Path(savegame), game, player, settings)

    def episodes(self, game: GameName | None = None, last: int | None = None) -> Listing[Episode]:
        """List the stored episodes, oldest first."""
        return Listing(self.archive.episodes(None if game is None else self.loader.find(game).name, last))

    def delete(self, *episodes: int) -> None:
        """Delete episodes with their traces, and free their space."""
        from reasoner.storage.upkeep import free_space

        self.archive.delete(episodes)
        free_space(self.kb)

    def query(self, sparql: str) -> list[dict[str, Any]]:
        """Return the rows of a SPARQL query."""
        from kb.sparql import ask

        self.loader.refresh()
        return ask(self.kb, sparql)

    def check(self, game: GameName, settings: Settings | None = None) -> Listing[str]:
        """Return what a game gets wrong about the protocol: nothing, if it conforms."""
        from reasoner.conformance import aimlessness, faults
        from reasoner.players.kinds import RATIONAL, REFLECTIVE

        ref = self.loader.find(game).configured(settings)
        loaded = self.loader.load(ref).game
        found = faults(loaded, ref.settings)
        if not found and ref.player(None).player in (RATIONAL.player, REFLECTIVE.player):
            found += aimlessness(loaded, self.loader.store(ref).learned)
        return Listing(found)
