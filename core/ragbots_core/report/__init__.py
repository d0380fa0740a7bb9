"""What the stored turns say: use, votes, latency and the gaps in the knowledge base."""

from ragbots_core.report.building import build_report
from ragbots_core.report.model import Comment, Figures, Gap, Interval, Latency, Report, Selection, Taught
from ragbots_core.report.reading import Readable

__all__ = [
    "Comment",
    "Figures",
    "Gap",
    "Interval",
    "Latency",
    "Readable",
    "Report",
    "Selection",
    "Taught",
    "build_report",
]
