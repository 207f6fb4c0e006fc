"""The command line. Each command imports what it needs, so that `--help` is instant."""

from typing import Any

import click

from mixpick.errors import MixpickError


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except (MixpickError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mixpick")
def main() -> None:
    """Find out what to pretrain a time-series foundation model on."""
