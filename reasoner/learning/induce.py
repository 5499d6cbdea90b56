"""From a game's rules and demonstrations to its influence model (Hinrichs & Forbus, section 3.1)."""

from collections.abc import Iterable

from kb.errors import InputError
from reasoner.domain import Domain
from reasoner.game import Game, Study
from reasoner.learning.action_effects import ActionEffects, spans_of
from reasoner.learning.delayed_effects import find_delayed_effects
from reasoner.learning.equations import EquationDiscovery
from reasoner.learning.features import Features
from reasoner.learning.findings import Findings
from reasoner.learning.likelihoods import find_existence, find_likelihoods, standing
from reasoner.learning.observations import Observations
from reasoner.learning.processes import find_limits, find_processes, find_rates
from reasoner.learning.totals import totals
from reasoner.learning.triggers import plans, triggers
from reasoner.model import Model
from reasoner.sample import Demonstration


def induce(game: Game, study: Study) -> Model:
    """Return the influences that a game's rules state, with all that its demonstrations show."""
    data = Observations(game.domain, game.demonstrations(study))
    study.progress("inducing", 0, 1)
    model = model_of(data)
    study.progress("inducing", 1, 1)
    return model


def induce_from(domain: Domain, demonstrations: Iterable[Demonstration]) -> Model:
    """Return the model for demonstrations from anywhere."""
    return model_of(Observations(domain, demonstrations))


def model_of(data: Observations) -> Model:
    """Explain what was seen, the surest kinds of knowledge first, so that each stage has less left to explain."""
    if not data.elapsed.any():
        raise InputError("there is nothing to learn from: a demonstration needs moments from at least two turns")
    domain = data.domain
    findings = Findings(domain.stated)
    fixed, held = tuple(totals(data)), tuple(standing(data))
    shares = {
        term: sum(data.panels[term.entity][each][0] for each in total.terms) for total in fixed for term in total.terms
    }
    findings.state |= shares.keys() | {relation.count for relation in domain.relations if relation.count}
    features = {entity: Features(data, panel, shares) for entity, panel in data.panels.items()}

    equations = EquationDiscovery(data, features, findings)
    equations.find_sums()
    processes = find_processes(data, features, findings)
    findings.state |= {stock for kind in domain.actions for stock, _ in kind.costs}
    findings.state |= {influence.effect for influence in domain.stated if influence.kind == "direct"}
    equations.find_exact()
    limits = tuple(find_limits(data, processes, findings))
    equations.find_inexact()
    find_existence(data, held, findings)

    effects = ActionEffects(data, spans_of(data), findings)
    effects.find()
    find_delayed_effects(data, effects.groups, processes, findings)
    find_rates(domain, findings)
    find_likelihoods(data, features, held, {limit.bound for limit in limits if limit.bound}, findings)
    return Model(
        influences=tuple(findings.influences),
        limits=limits,
        triggers=tuple(triggers(data)),
        totals=fixed,
        standing=held,
        plans=tuple(plans(data, findings)),
        questions=tuple(findings.questions),
        averages=tuple(data.averages()),
    )
