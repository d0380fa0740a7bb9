"""The geometry of the page's charts. The template draws it as SVG."""

import math
from dataclasses import dataclass
from datetime import date

from ragbots_core.report import Figures, Report

WIDTH, HEIGHT = 520, 200
LEFT, RIGHT, TOP, BOTTOM = 50, 512, 10, 176
_TICKS = 4
_MOST_LABELS = 7
_WIDEST_BAR = 44


@dataclass(frozen=True)
class Column:
    """One period, in both charts."""

    label: str
    labelled: bool
    figures: Figures
    middle: float
    width: float
    segments: list[tuple[str, float, float]]
    """The class, top and height of each part of the stacked bar."""
    share_y: float | None


@dataclass(frozen=True)
class Charts:
    columns: list[Column]
    volume_ticks: list[tuple[str, float]]
    share_ticks: list[tuple[str, float]]
    share_path: str


def charts(report: Report) -> Charts:
    periods = report.periods
    step = _round_step(max(figures.questions for figures in periods.values()) / _TICKS)
    lowest = min((each.share_answered for each in periods.values() if each.share_answered is not None), default=0)
    floor = 0.8 if lowest > 0.82 else 0.6 if lowest > 0.62 else 0.0
    slot = (RIGHT - LEFT) / len(periods)
    every = math.ceil(len(periods) / _MOST_LABELS)
    columns = []
    for index, (start, figures) in enumerate(periods.items()):
        share = figures.share_answered
        columns.append(
            Column(
                label=_label(start, report),
                labelled=index % every == 0 and RIGHT - LEFT - slot * (index + 0.5) > 16,
                figures=figures,
                middle=round(LEFT + slot * (index + 0.5), 2),
                width=round(min(slot * 0.76, _WIDEST_BAR), 2),
                segments=_stack(figures, step * _TICKS),
                share_y=None if share is None else _y((share - floor) / (1 - floor)),
            )
        )
    ticks = [index / _TICKS for index in range(_TICKS + 1)]
    points = " L".join(f"{column.middle},{column.share_y}" for column in columns if column.share_y is not None)
    return Charts(
        columns=columns,
        volume_ticks=[(f"{step * _TICKS * tick:,.0f}", _y(tick)) for tick in ticks],
        share_ticks=[(f"{floor + (1 - floor) * tick:.0%}", _y(tick)) for tick in ticks],
        share_path=f"M{points}" if points else "",
    )


def _stack(figures: Figures, ceiling: int) -> list[tuple[str, float, float]]:
    parts = {"answered": figures.answered, "not-found": figures.not_found, "outage": figures.outages}
    parts["other"] = figures.questions - sum(parts.values())
    segments, below = [], 0
    for name, size in parts.items():
        if size:
            top = _y((below + size) / ceiling)
            segments.append((name, top, round(_y(below / ceiling) - top, 2)))
            below += size
    return segments


def _y(fraction: float) -> float:
    return round(BOTTOM - (BOTTOM - TOP) * fraction, 2)


def _round_step(least: float) -> int:
    """The smallest round whole number that is at least `least`."""
    unit = 10 ** math.floor(math.log10(max(least, 1)))
    return next(step for factor in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10) if (step := int(factor * unit)) >= least)


def _label(start: date, report: Report) -> str:
    return f"{start:%b %Y}" if report.interval == "month" else f"{start.day} {start:%b}"
