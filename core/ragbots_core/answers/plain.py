"""Answers for channels that render nothing."""

from itertools import groupby

from ragbots_core.answers.layout import lay_out, spell_out, text_of


def plain_text(markdown: str) -> str:
    """Lists keep their markers, tables become `header: value` rows and links `label (url)`."""
    pieces = []
    for quoted, spans in groupby(lay_out(markdown), key=lambda span: "quote" in span.styles):
        runs = groupby(spans, key=lambda span: span.url)
        text = "".join(text_of(spell_out(list(run), url)) for url, run in runs)
        pieces.append("> " + text.replace("\n", "\n> ") if quoted else text)
    return "".join(pieces)
