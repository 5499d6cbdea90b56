"""Whether wishes are met in play, and what they cost: paired seeds with and without each sentence.

python benchmarks/wishes.py freeciv --seeds 101-110
python benchmarks/wishes.py classic "keep at least 100 gold" "a Temple in every city" --notes
"""

import argparse
import tempfile
from pathlib import Path
from statistics import mean

from goalwright import Agent

SENTENCES = {
    "freeciv": [
        "keep at least 100 gold",
        "no more than 3 cities",
        "keep two defenders in each city",
        "a Temple in every city",
        "never build Settlers after turn 30",
        "set the science rate to 60%",
        "get to Republic as fast as possible",
        "I want more gold",
        "build roads",
        "strongly prefer city size to cities",
        "the top goal is to maximize gold",
        "the top goal is to maximize techs",
        "the top goal is to maximize kills",
    ],
    "rts": [
        "keep 500 gold in reserve",
        "no more than 4 peasants",
        "don't attack before cycle 12000",
        "build two towers",
    ],
    "zelda": ["kill all the monsters", "don't kill anything", "don't get the key before step 50"],
    "tag": ["never move up after turn 20", "always have at least 3 ways out"],
}
FIGURES = ("gold", "techs", "units_killed", "cities", "citizens")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game")
    parser.add_argument("sentences", nargs="*")
    parser.add_argument("--seeds", default="101-110")
    parser.add_argument("--turns", type=int)
    parser.add_argument("--player")
    parser.add_argument("--kb", help="a knowledge base that has learned the game; its edits are left as they were")
    parser.add_argument("--notes", action="store_true", help="print every verdict, and not only the first miss")
    options = parser.parse_intermixed_args()
    first, last = map(int, options.seeds.split("-"))
    with tempfile.TemporaryDirectory() as folder, Agent(options.kb or Path(folder) / "wishes.db") as agent:
        plain = None
        for sentence in ["", *(options.sentences or SENTENCES.get(options.game, SENTENCES["freeciv"]))]:
            if sentence:
                agent.tell(options.game, sentence)
            try:
                seeds = range(first, last + 1)
                episodes = [agent.play(options.game, options.player, seed=seed, turns=options.turns) for seed in seeds]
            finally:
                if sentence:
                    agent.goals(options.game).undo()
            plain = plain or episodes
            report(sentence or "(no wish)", episodes, plain, options.notes)


def report(sentence: str, episodes: list, plain: list, every_note: bool) -> None:
    verdicts = [episode.stats.get("wishes", []) for episode in episodes]
    met = sum(all(one["met"] for one in each) for each in verdicts)
    score, usual = (mean(episode.score for episode in some) for some in (episodes, plain))
    line = f"{sentence:42} met {met}/{len(episodes)}" if any(verdicts) else f"{sentence:42}        "
    line += (
        f"  won {sum(episode.outcome == 'win' for episode in episodes)}  score {score:.1f} ({score / (usual or 1):.0%})"
    )
    for figure in (figure for figure in FIGURES if figure in plain[0].stats):
        raised = sum(one.stats[figure] > other.stats[figure] for one, other in zip(episodes, plain, strict=True))
        line += f"  {figure} {mean(episode.stats[figure] for episode in episodes):.1f} (up in {raised})"
    print(line, flush=True)
    notes = [one for each in verdicts for one in each if every_note or not one["met"]]
    for one in notes if every_note else notes[:1]:
        print(f"    {one['wish']}: {one['note']}")


if __name__ == "__main__":
    main()
