"""The options of `adaptive_impedance`."""

from attrs import frozen

from peg_sdk import setting


@frozen(kw_only=True)
class ImpedanceOptions:
    """Gains left out are derived from the tool's stiffness and the arm's delay."""

    mass: float = setting(2.0, unit="kg", between=(0.01, 100), help="The virtual mass, m.")
    damping: float | None = setting(
        None, unit="n_s_m", between=(1, 1e7), help="The virtual damping, b."
    )
    eta: float | None = setting(
        None, between=(0, 1), help="The adaptation rate for each period; 0 turns adaptation off."
    )
    lateral_stiffness: float = setting(
        0.0, unit="n_mm", between=(0, 100), help="Pulls the peg back to where it met the part."
    )
    rotational_stiffness: float = setting(
        0.0, unit="nm_rad", between=(0, 1000), help="Pulls the peg back to its orientation."
    )
