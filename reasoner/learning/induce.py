"""From a game's rules and demonstrations to its influence model (Hinrichs & Forbus, section 3.1)."""

from collections.abc import Iterable

from msgspec.structs import replace

from kb.errors import InputError
from reasoner.domain import Domain
from reasoner.game import Game, Study
from reasoner.lattice.compile import compile_lattice
from reasoner.lattice.gaps import useless_actions
from reasoner.learning.action_effects import ActionEffects, spans_of
from reasoner.learning.delayed_effects import find_delayed_effects
from reasoner.learning.equations import EquationDiscovery
from reasoner.learning.experiments import Experiments
from reasoner.learning.features import Features
from reasoner.learning.findings import Findings
from reasoner.learning.likelihoods import find_existence, find_likelihoods, standing
from reasoner.learning.observations import Observations
from reasoner.learning.processes import find_limits, find_processes, find_rates
from reasoner.learning.totals import totals
from reasoner.learning.triggers import plans, triggers
from reasoner.learning.validation import Validation
from reasoner.model import Model, Unexplained
from reasoner.sample import Demonstration


def induce(game: Game, study: Study) -> Model:
    """Return the influences that a game's rules state, with all that its demonstrations and experiments show."""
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
    spans = spans_of(data)
    validation = Validation(data, spans, fixed, findings)
    findings.ruled = validation.ruled()
    features = {entity: Features(data, panel, shares) for entity, panel in data.panels.items()}

    equations = EquationDiscovery(data, features, findings)
    equations.find_sums()
    processes = find_processes(data, features, findings)
    findings.state |= {stock for kind in domain.actions for stock, _ in kind.costs}
    findings.state |= {influence.effect for influence in domain.stated if influence.kind == "direct"}
    findings.state |= {way.cause for way in domain.stated if way.kind == "wins" and way.sign < 0}  # a rival's doing
    equations.find_exact()
    limits = tuple(find_limits(data, processes, findings))
    equations.find_inexact()
    find_existence(data, held, findings)

    effects = ActionEffects(data, spans, findings)
    effects.find()
    find_delayed_effects(data, effects.groups, processes, findings)
    find_likelihoods(data, features, held, {limit.bound for limit in limits if limit.bound}, findings)

    find_rates(domain, findings)
    model = Model(
        influences=tuple(findings.influences),
        limits=limits,
        triggers=tuple(triggers(data)),
        totals=fixed,
        standing=held,
        averages=tuple(data.averages()),
    )

    experiments = Experiments(data, findings)
    experiments.run(useless_actions(domain, compile_lattice(domain, model)), validation)
    unexplained = [Unexplained(each.term, each.evidence) for each in validation.surprises()]
    unexplained += [Unexplained(action, experiments.verdict(action)) for action in experiments.idle_actions()]
    return replace(
        model,
        influences=tuple(findings.influences),
        plans=tuple(plans(data, findings)),
        questions=tuple(findings.questions),
        unexplained=tuple(unexplained),
        notes=tuple(experiments.notes),
    )
