"""A locator's finding in words."""

import math

from peg_sdk.geometry.pose import Pose
from peg_sdk.interfaces.locator import Estimate, Unseen


def caption_of(finding: Estimate | Unseen, believed_in_base: Pose) -> str:
    """Say where the hole was seen, from the believed one, or why it was not."""
    if isinstance(finding, Unseen):
        return f"not seen: {finding.reason}"
    x, y, z = 1e3 * believed_in_base.inverse().apply(finding.hole_in_base.position)
    doubt = 3e3 * math.sqrt(finding.covariance.diagonal()[:2].max())
    return f"hole at {x:+.1f}, {y:+.1f}, {z:+.1f} mm, ± {doubt:.1f} mm sideways"
