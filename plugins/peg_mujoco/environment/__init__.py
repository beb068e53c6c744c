"""The reach to the hole as a Gymnasium goal environment.

`gymnasium.make("peg_mujoco.environment:PegReach-v0")` imports this module, which registers it.
"""

import gymnasium

ENVIRONMENT_ID = "PegReach-v0"

gymnasium.register(ENVIRONMENT_ID, entry_point="peg_mujoco.environment.reach:ReachEnvironment")
