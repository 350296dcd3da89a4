"""`python -m training CORPUS`."""

import shutil
from pathlib import Path

import click

from inkstand.casework.storage.locks import locked
from inkstand.drivers.errors import RefusalError
from training.lines.synthetic import installed_fonts
from training.recipe import FULL, QUICK
from training.scripts import synthetic
from training.staging import Figures, Staging
from training.steps import FIRST_STEPS, STEPS, run_step

CHECKOUT = Path(__file__).parents[1]
FOLDER = click.Path(file_okay=False, resolve_path=True, path_type=Path)


@click.command()
@click.argument("corpus", type=FOLDER)
@click.option("--quick", is_flag=True, help="Try every step on a few pages. Its models are of no use for casework.")
@click.option(
    "--start-at", type=click.Choice(FIRST_STEPS), default=FIRST_STEPS[0], help="Keep the earlier steps' models."
)
@click.option("--staging", "folder", type=FOLDER, help="Where to work.  [default: build/training-full, or -quick]")
@click.option("--into", type=FOLDER, help="Where the models go.  [default: models; with --quick, nowhere]")
def main(corpus: Path, quick: bool, start_at: str, folder: Path | None, into: Path | None) -> None:
    """Rebuild the models in a staging folder, and put them in place once all have passed. Run it again to resume."""
    if not (corpus / "pages.csv").is_file():
        raise click.BadParameter(f"{corpus} has no pages.csv.", param_hint="CORPUS")
    if quick and into == CHECKOUT / "models":
        raise click.BadParameter("a quick rebuild must not replace the shipped models.", param_hint="--into")
    recipe = QUICK if quick else FULL
    staging = Staging(folder or CHECKOUT / f"build/training-{recipe.name}", corpus, recipe)
    into = into or (None if quick else CHECKOUT / "models")
    try:
        staging.folder.mkdir(parents=True, exist_ok=True)
        with locked(staging.folder / "rebuild.lock", f"Another rebuild is at work in {staging.folder}."):
            rebuild(staging, start_at)
            if into:
                staging.install(into)
    except (RefusalError, OSError) as error:
        raise click.ClickException(str(error)) from error
    click.echo(f"Every step has passed. The models are in {into or staging.models}.")


def rebuild(staging: Staging, first_step: str) -> None:
    staging.begin_or_resume(first_step)
    names = list(STEPS)
    kept, made = names[: names.index(first_step)], names[names.index(first_step) :]
    if "lines" in made:  # refuses now, and not after the first step
        installed_fonts(staging.recipe.fewest_fonts)
    if "scripts" in made:
        installed_fonts(staging.recipe.fewest_script_fonts, synthetic.FONT_FAMILIES)
    for name in kept:
        if staging.figures_of(name) is None:
            for file in STEPS[name].makes:
                shutil.copyfile(file, staging.models / file.name)
            staging.finish(name, {})
    for name in made:
        click.echo(f"== {name}{'' if staging.figures_of(name) is None else ': finished earlier'}")
        if staging.figures_of(name) is None:
            run_step(name, staging)
        _require_within_limits(name, staging.figures_of(name) or {}, staging)


def _require_within_limits(step: str, figures: Figures, staging: Staging) -> None:
    for name, value in figures.items():
        click.echo(f"{step}: {name}: {value:.3g}")
    for name, limit in staging.recipe.limits.get(step, {}).items():
        if not figures[name] <= limit:  # NaN fails too
            raise RefusalError(f"The step '{step}' is over its limit of {limit} for '{name}'. Nothing was replaced.")


if __name__ == "__main__":
    main()
