"""Recipe files: which plugins train, and with what options."""

from collections.abc import Iterable
from pathlib import Path

from attrs import frozen

from peg_sdk.cell.document import read_document
from peg_sdk.cell.spelling import suggest
from peg_sdk.errors import InputError
from peg_sdk.settings.cell import Choice
from peg_sdk.settings.fields import setting

SHIPPED = Path(__file__).parent / "recipes"


@frozen(kw_only=True)
class Recipe:
    """A recipe file, checked and in SI."""

    trainer: Choice = setting(help="What `peg-skill train` runs.")
    pretrainer: Choice | None = setting(None, help="What `peg-skill pretrain` runs.")
    augmentation: Choice | None = setting(None, help="Perturbs the images of both.")
    environment: Choice | None = setting(None, help="Where the trainer acts, if it does.")
    checkpoint_interval: float = setting(
        60.0, unit="s", between=(0, 86400), help="The most work that a kill can lose."
    )


def load_recipe(recipe: Path | str, overrides: Iterable[str] = ()) -> Recipe:
    """Read a recipe file or, if there is none at that path, the shipped recipe of that name.

    Raises:
        InputError: With the file, line and key of every fault.
    """
    path = Path(recipe)
    shipped = {file.stem: file for file in sorted(SHIPPED.glob("*.yaml"))}
    if not path.is_file():
        if str(recipe) not in shipped:
            hint = suggest(str(recipe), shipped)
            raise InputError(f"{recipe} is neither a file nor a shipped recipe; {hint}")
        path = shipped[str(recipe)]
    return read_document(path, Recipe, overrides, kinds={"pretrainer": "trainer"})
