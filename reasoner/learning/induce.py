"""From a game's rules and demonstrations to its influence model (Hinrichs & Forbus, section 3.1)."""

from collections.abc import Iterable

from kb.errors import InputError
from reasoner.domain import Domain
from reasoner.game import Game, Study
from reasoner.learning.chances import find_chances, find_existence, standing
from reasoner.learning.deeds import Effects, spans_of
from reasoner.learning.drifts import find_drifts
from reasoner.learning.features import Features
from reasoner.learning.findings import Findings
from reasoner.learning.habits import plans, triggers
from reasoner.learning.history import History
from reasoner.learning.laws import Laws
from reasoner.learning.processes import find_limits, find_processes, find_rates
from reasoner.learning.totals import totals
from reasoner.model import Model
from reasoner.sample import Demonstration


def induce(game: Game, study: Study) -> Model:
    """Return the influences that a game's rules state, with all that its demonstrations show."""
    history = History(game.domain, game.demonstrations(study))
    study.progress("inducing", 0, 1)
    model = model_of(history)
    study.progress("inducing", 1, 1)
    return model


def induce_from(domain: Domain, demonstrations: Iterable[Demonstration]) -> Model:
    """Return the model for demonstrations from anywhere."""
    return model_of(History(domain, demonstrations))


def model_of(history: History) -> Model:
    """Explain what was seen, the surest kinds of knowledge first, so that each stage has less left to explain."""
    if not history.elapsed.any():
        raise InputError("there is nothing to learn from: a demonstration needs moments from at least two turns")
    domain = history.domain
    findings = Findings(domain.stated)
    fixed, held = tuple(totals(history)), tuple(standing(history))
    shares = {
        term: sum(history.panels[term.entity][each][0] for each in total.terms)
        for total in fixed
        for term in total.terms
    }
    findings.state |= shares.keys() | {relation.count for relation in domain.relations if relation.count}
    features = {entity: Features(history, panel, shares) for entity, panel in history.panels.items()}

    laws = Laws(history, features, findings)
    laws.find_sums()
    processes = find_processes(history, features, findings)
    findings.state |= {stock for kind in domain.actions for stock, _ in kind.costs}
    findings.state |= {influence.effect for influence in domain.stated if influence.kind == "direct"}
    laws.find_exact()
    limits = tuple(find_limits(history, processes, findings))
    laws.find_inexact()
    find_existence(history, held, findings)

    effects = Effects(history, spans_of(history), findings)
    effects.find()
    find_drifts(history, effects.groups, processes, findings)
    find_rates(domain, findings)
    find_chances(history, features, held, {limit.bound for limit in limits if limit.bound}, findings)
    return Model(
        influences=tuple(findings.influences),
        limits=limits,
        triggers=tuple(triggers(history)),
        totals=fixed,
        standing=held,
        plans=tuple(plans(history, findings)),
        questions=tuple(findings.questions),
    )
