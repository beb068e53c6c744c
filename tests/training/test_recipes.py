from pathlib import Path

import pytest

from peg_sdk import InputError
from peg_sdk.training.recipe import SHIPPED, load_recipe


@pytest.mark.parametrize("name", sorted(path.stem for path in SHIPPED.glob("*.yaml")))
def test_shipped_recipes_load_by_name(name):
    assert load_recipe(name).trainer.type in ("ddpg_her", "seam")


def test_the_paper_recipe_has_the_published_values():
    recipe = load_recipe("paper")
    trainer, environment = recipe.trainer.options, recipe.environment.options
    assert (trainer.random_steps, trainer.batch_size, trainer.buffer_size) == (500, 64, 30_000)
    assert (trainer.actor_rate, trainer.critic_rate) == (1e-4, 1e-4)
    assert (trainer.discount, trainer.soft_update) == (0.99, 0.05)
    assert (environment.tolerance, environment.action_noise) == pytest.approx((0.02, 0.01))
    assert environment.joint_noise == pytest.approx(0.05, abs=1e-4)
    assert recipe.pretrainer.options.alpha == 0.3


def test_a_version_1_recipe_still_loads():
    recipe = load_recipe(Path(__file__).parent / "recipe-v1.yaml")
    assert recipe.trainer.options.actor_rate == 3e-4
    assert recipe.environment.options.tolerance == pytest.approx(0.002)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("trainer.step=5", r"trainer\.step.*steps"),
        ("trainer.discount=2", r"trainer\.discount"),
        ("trainer.steps=100", r"random_steps.*fewer than the 100 steps"),
        ("augmentation.type=smr", "srm"),
        ("format=2", "upgrade peg-sdk"),
    ],
)
def test_a_fault_is_named(override, message):
    with pytest.raises(InputError, match=message):
        load_recipe("default", [override])


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(InputError, match=r"neither a file nor a shipped recipe.*default"):
        load_recipe("defualt")
