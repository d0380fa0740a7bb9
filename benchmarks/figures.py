"""What a scenario reports, and the table that shows it."""

from dataclasses import dataclass

_COLUMNS = "{:<52} {:>10} {:>10} {:>10} {:>6} {:>8}  {}"
HEADING = _COLUMNS.format("", "Target", "Figure", "Baseline", "Ratio", "Target", "").rstrip()


class Spoiled(Exception):
    """The run went wrong, so it has no figure."""


@dataclass(frozen=True)
class Figure:
    """`most` and `least` bound the value; `most_ratio` and `least_ratio` bound it relative to `baseline`."""

    name: str
    value: float
    unit: str = ""
    baseline: float | None = None
    most: float | None = None
    least: float | None = None
    most_ratio: float | None = None
    least_ratio: float | None = None

    @property
    def ratio(self) -> float | None:
        return self.value / self.baseline if self.baseline else None

    @property
    def missed(self) -> bool:
        return _outside(self.value, self.least, self.most) or _outside(self.ratio, self.least_ratio, self.most_ratio)

    def __str__(self) -> str:
        target, ratio_target = _bound(self.least, self.most, self.unit), _bound(self.least_ratio, self.most_ratio, "")
        ratio = "" if self.ratio is None else f"{self.ratio:.2f}"
        verdict = "MISSED" if self.missed else "met" if target or ratio_target else ""
        amounts = _amount(self.value, self.unit), _amount(self.baseline, self.unit)
        return _COLUMNS.format(self.name, target, *amounts, ratio, ratio_target, verdict).rstrip()


def _outside(value: float | None, least: float | None, most: float | None) -> bool:
    if least is not None and (value is None or value < least):
        return True
    return most is not None and (value is None or value > most)


def _bound(least: float | None, most: float | None, unit: str) -> str:
    if least is not None:
        return f">= {_amount(least, unit)}"
    return "" if most is None else f"<= {_amount(most, unit)}"


def _amount(value: float | None, unit: str) -> str:
    if value is None:
        return ""
    return f"{value:,.0f} {unit}".strip() if value >= 100 else f"{value:.3g} {unit}".strip()
