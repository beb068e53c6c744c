"""The reach to the hole, and the search on its rim, as Gymnasium goal environments.

`gymnasium.make("peg_mujoco.environment:PegReach-v0")` imports this module, which registers both.
"""

import gymnasium

ENVIRONMENT_ID = "PegReach-v0"

gymnasium.register(ENVIRONMENT_ID, entry_point="peg_mujoco.environment.reach:ReachEnvironment")
gymnasium.register("PegContact-v0", entry_point="peg_mujoco.environment.contact:ContactEnvironment")
