"""Turns a measure, and the peer's beside it, into a row of the table."""
from harness import Measure, verdict
from turns import Estimate, Trial, in_turns

# The seconds after which a row is printed even though its answer is not clear.
PATIENCE_WITH_TARGET, PATIENCE = 45, 15


def amount(figure: Estimate, unit: str) -> str:
    size = max(abs(figure.value), figure.spread)
    places = 0 if not size or size >= 100 else 1 if size >= 10 else 2
    spread = f" ± {figure.spread:,.{places}f}" if figure.spread else ""
    return f"{figure.value:,.{places}f}{spread}{'' if unit.startswith('%') else ' '}{unit}"


def ratio(ours: Estimate, theirs: Estimate) -> str:
    if not ours.is_apart_from(theirs):
        return "within the spread"
    if not ours.is_apart_from(Estimate(0)) or ours.value <= 0 or theirs.value <= 0:
        return "less" if ours.value < theirs.value else "more"

    share = ours.value / theirs.value
    return f"1/{1 / share:,.1f}" if share < 1 else f"{share:.1f}"


def allowance(measure: Measure, theirs: Estimate | None) -> Estimate | None:
    """The most that we may cost. Of two targets, meeting either is enough."""
    bounds = [theirs.times(float(measure.target))] if measure.target and theirs else []
    bounds += [Estimate(measure.limit)] if measure.limit else []
    return max(bounds, default=None)


def judgement(measure: Measure, ours: Estimate, theirs: Estimate | None) -> str:
    if not (allowed := allowance(measure, theirs)):
        return ""

    limit = f"{measure.limit:g}{'' if measure.unit.startswith('%') else ' '}{measure.unit}"
    wanted = " or ".join([str(measure.target)] * bool(measure.target and theirs)
                         + [limit] * bool(measure.limit))
    if ours.spread and not ours.is_apart_from(allowed):
        return f"{wanted}: too close to tell"
    return verdict(wanted, ours.value <= allowed.value)


def estimates(ours: Measure, theirs: Measure | None, quick: bool) -> list[Estimate]:
    """Ours, and then the peer's and the floor's if there are any."""
    def is_clear(figures: list[Estimate]) -> bool:
        beside = figures[1] if theirs else None
        others = [beside, allowance(ours, beside), Estimate(0)]
        return all(figures[0].is_apart_from(other) for other in others if other)

    values = [side.value for side in (ours, theirs, ours.floor) if side]
    trials: list[Trial] = [value for value in values if callable(value)]
    if not trials:
        return [Estimate(value) for value in values if not callable(value)]
    return in_turns(trials, is_clear,
                    0 if quick else PATIENCE_WITH_TARGET if ours.target else PATIENCE)


def cells_of(measure: Measure, peer: tuple[str, Measure] | None, quick: bool) -> list[str]:
    ours, *others = estimates(measure, peer[1] if peer else None, quick)
    theirs = others[0] if peer else None
    beside = [peer[0], amount(theirs, measure.unit), ratio(ours, theirs)] if peer and theirs else []
    remarks = [judgement(measure, ours, theirs)]

    if measure.floor:
        remarks.append(f"{measure.floor.name} {amount(others[-1], measure.unit)}")
    return [measure.name, amount(ours, measure.unit), *(beside or [""] * 3),
            "; ".join(filter(None, remarks))]
