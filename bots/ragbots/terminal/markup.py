"""Markdown as styled lines. rich's own parser would swallow `Map<K,V>`, join lines and miss Chinese bold."""

from collections.abc import Iterator
from itertools import groupby, zip_longest

from markdown_it.tree import SyntaxTreeNode
from rich import box
from rich.console import Console
from rich.style import Style
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from ragbots_core.answers.layout import inline_spans, spell_out
from ragbots_core.answers.markdown import block_tokens
from ragbots_core.text import clean

_STYLES = {
    "bold": Style(bold=True),
    "italic": Style(italic=True),
    "strikethrough": Style(strike=True),
    "code": Style(color="cyan"),
}
_NARROWEST = 10
_NARROWEST_COLUMN = 8


def lines_of(markdown: str, console: Console) -> list[Text]:
    """Wrapped to the console's width, except for code, which must stay whole to be copied."""
    return list(_blocks(SyntaxTreeNode(block_tokens(clean(markdown))), console, console.width))


def _blocks(parent: SyntaxTreeNode, console: Console, width: int) -> Iterator[Text]:
    for index, node in enumerate(parent.children):
        if index and parent.type != "list_item":
            yield Text()
        yield from _block(node, console, max(width, _NARROWEST))


def _block(node: SyntaxTreeNode, console: Console, width: int) -> Iterator[Text]:
    if node.type == "blockquote":
        bar = Text.assemble(("│ ", "dim"))
        yield from (bar + line for line in _blocks(node, console, width - 2))
    elif node.type in ("bullet_list", "ordered_list"):
        counts_up = len({item.info for item in node.children}) == 1
        for index, item in enumerate(node.children):
            marker = f"{int(item.info) + index * counts_up}{item.markup} " if item.info else "• "
            for row, line in enumerate(list(_blocks(item, console, width - len(marker))) or [Text()]):
                yield Text(" " * len(marker) if row else marker) + line
    elif node.type == "fence":
        yield from _code(node.info.strip(), node.content.strip("\n"))
    elif node.type == "table":
        yield from _table(node.meta["rows"], console, width)
    elif node.type == "hr":
        yield Text.assemble(("─" * width, "dim"))
    else:
        text = _inline(node.children[0].content)
        if node.type == "heading":
            text.stylize("bold underline")
        yield from text.wrap(console, width)


def _inline(content: str, *, cell: bool = False) -> Text:
    """A link's address is spelt out: not every terminal can open a hidden one."""
    text = Text()
    for url, run in groupby(inline_spans(content, cell=cell), key=lambda span: span.url):
        for span in spell_out(list(run), url):
            text.append(span.text, Style.combine([Style(), *(_STYLES[name] for name in span.styles)]))
    return text


def _code(info: str, code: str) -> list[Text]:
    # A model sometimes starts the code on the fence's own line.
    if " " in info or not info.isascii():
        info, code = "", f"{info}\n{code}"
    text = Syntax(code, info or "text", theme="ansi_dark").highlight(code)
    text.rstrip()
    return [Text("  ") + line for line in text.split("\n")]


def _table(cells: list[list[str]], console: Console, width: int) -> Iterator[Text]:
    header, *rows = [[_inline(cell, cell=True) for cell in row] for row in cells]
    columns = max(map(len, cells))
    if rows and columns * _NARROWEST_COLUMN > width:
        # rich would squeeze columns until their text is gone.
        for index, row in enumerate(rows):
            yield from [Text()] * bool(index)
            for name, value in zip_longest(header, row, fillvalue=Text()):
                yield from Text.assemble(name, ": ", value).wrap(console, width)
        return
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in range(columns):
        table.add_column(header[column] if column < len(header) else "", overflow="fold")
    for row in rows:
        table.add_row(*row)
    for line in console.render_lines(table, console.options.update_width(width), pad=False):
        yield Text.assemble(*((segment.text, segment.style or "") for segment in line))
