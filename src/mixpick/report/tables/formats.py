"""Tables as CSV, Markdown and LaTeX. Names stay text in each, whatever they contain."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from string import ascii_uppercase

from mixpick.formatting import no_formula
from mixpick.report.tables.table import Cell, Table

_ROWS_ON_A_PAGE = 44
_NUMBERED = re.compile(r"^Table (\d+)\. ")
_MARKDOWN = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\n": " "} | {mark: "\\" + mark for mark in "\\`*_|~$"}
)
_LATEX = str.maketrans(
    {mark: "\\" + mark for mark in "&%$#_{}"}
    # After the end of a row, a bracket or a star would be read as an argument of `\\`.
    | {mark: "{" + mark + "}" for mark in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "\n": " ",
        "±": r"$\pm$",
        "−": "$-$",
        "Δ": r"$\Delta$",
    }
)


def to_csv(table: Table) -> str:
    """Unrounded numbers, with a column for each spread and bound. Changes are fractions."""
    columns: list[list[object]] = []
    for heading, cells in zip(_headings(table), zip(*table.cells, strict=True), strict=True):
        values = [{"": cell.text} if cell.numbers is None else cell.numbers for cell in cells]
        for suffix in dict.fromkeys(suffix for value in values for suffix in value) or [""]:
            columns.append([heading + suffix, *(value.get(suffix) for value in values)])
    text = io.StringIO()
    rows = zip(*columns, strict=True)
    csv.writer(text, lineterminator="\n").writerows(map(no_formula, row) for row in rows)
    return text.getvalue()


def _headings(table: Table) -> list[str]:
    return [f"{above} {below}".strip() for above, below in table.headings]


def markdown_text(text: str) -> str:
    return text.translate(_MARKDOWN).replace("](", "]\\(")


def to_markdown(table: Table) -> str:
    rows: list[Iterable[str]] = [
        map(markdown_text, _headings(table)),
        ("--:" if numeric else ":--" for numeric in table.numeric),
        *(map(_markdown_cell, row) for block in table.blocks for row in block),
    ]
    paragraphs = [
        f"## {markdown_text(table.title)}",
        markdown_text(table.caption),
        "\n".join(f"| {' | '.join(row)} |" for row in rows),
        *map(markdown_text, table.notes),
    ]
    return "\n\n".join(paragraphs) + "\n"


def _markdown_cell(cell: Cell) -> str:
    text = markdown_text(cell.text)
    text = f"<ins>{text}</ins>" if cell.underline else text
    return f"**{text}**" if cell.bold else text


def latex_text(text: str) -> str:
    r"""Text that LaTeX prints as it is.

    >>> print(latex_text("<b>_50%& a--b"))
    \textless{}b\textgreater{}\_50\%\& a-{}-b
    """
    return re.sub("-(?=-)", "-{}", text.translate(_LATEX)).replace("–", "--")


def to_latex(table: Table) -> str:
    """A float, or a `longtable` past one page. It needs booktabs, graphicx and longtable."""
    layout = "".join("r" if numeric else "l" for numeric in table.numeric)
    title = _NUMBERED.sub("", table.title)  # LaTeX gives its own number.
    title = latex_text(title if title.endswith("?") else f"{title}.")
    caption = rf"\caption{{{title}}}\label{{tab:{table.name}}}"
    notes = latex_text(" ".join([table.caption, *table.notes]))
    notes = rf"\par\smallskip\noindent\parbox{{\linewidth}}{{\footnotesize {notes}}}"
    head = [r"\toprule", *_latex_head(table), r"\midrule"]
    blocks = (
        "\n".join(" & ".join(map(_latex_cell, row)) + r" \\" for row in block)
        for block in table.blocks
    )
    body = ["\n\\midrule\n".join(blocks), r"\bottomrule"]
    if len(table.rows) > _ROWS_ON_A_PAGE:
        lines = [
            r"{\scriptsize\setlength{\tabcolsep}{3pt}\setlength{\LTcapwidth}{\linewidth}",
            rf"\begin{{longtable}}{{{layout}}}",
            caption + r" \\",
            *[*head, r"\endfirsthead", *head, r"\endhead", *body],
            r"\end{longtable}}",
            notes,
        ]
    else:
        lines = [
            r"\begin{table}[htbp]",
            r"\centering\small",
            caption,
            r"\smallskip",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            *[rf"\begin{{tabular}}{{{layout}}}", *head, *body, r"\end{tabular}}"],
            notes,
            r"\end{table}",
        ]
    return "\n".join(lines) + "\n"


def _latex_head(table: Table) -> Iterator[str]:
    if table.spans:
        spans = (rf"\multicolumn{{{n}}}{{c}}{{{latex_text(above)}}}" for above, n in table.spans)
        yield " & ".join(spans) + r" \\"
        last = 0
        for above, width in table.spans:
            last += width
            if above:
                yield rf"\cmidrule(lr){{{last - width + 1}-{last}}}"
    yield " & ".join(latex_text(below) for _, below in table.headings) + r" \\"


def _latex_cell(cell: Cell) -> str:
    text = latex_text(cell.text)
    text = rf"\underline{{{text}}}" if cell.underline else text
    return rf"\textbf{{{text}}}" if cell.bold else text


def latex_document(tables: Iterable[Table]) -> str:
    """A document that shows the tables from their files beside it, under the paper's numbers."""
    lines = [
        r"\documentclass{article}",
        r"\usepackage[margin=2cm]{geometry}",
        r"\usepackage{booktabs,graphicx,longtable}",
        r"\begin{document}",
    ]
    letters = iter(ascii_uppercase)
    for table in tables:
        number = found[1] if (found := _NUMBERED.match(table.title)) else next(letters)
        lines.append(rf"\renewcommand{{\thetable}}{{{number}}}\input{{{table.name}}}\clearpage")
    return "\n".join([*lines, r"\end{document}"]) + "\n"
