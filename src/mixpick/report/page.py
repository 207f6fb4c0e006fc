"""A page of figures and tables: one HTML file that needs no network and no script."""

from base64 import b64encode
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from mixpick.files import PathLike, read_json, write_text


def write_page(template: Path, figures: PathLike, out: PathLike, **values: Any) -> None:
    """`template` extends `layout`, and `figures` is a folder that `save_figures` filled."""
    environment = Environment(
        loader=FileSystemLoader([template.parent, Path(__file__).parent]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template(template.name).render(
        layout="page.html.jinja",
        parts="parts.html.jinja",
        stylesheet="report.css",
        index=read_json(Path(figures) / "index.json"),
        encoded=lambda file: b64encode((Path(figures) / file).read_bytes()).decode(),
        **values,
    )
    write_text(out, page)
