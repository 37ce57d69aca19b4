"""How sound reaches an array."""

import numpy as np

SPEED_OF_SOUND = 343.0


def arrival_delays(
    microphones: np.ndarray, directions: np.ndarray, reference: int = 0
) -> np.ndarray:
    """(channels, directions): how much later than the reference a plane wave reaches each one."""
    azimuths = np.radians(directions)
    towards = np.stack([np.cos(azimuths), np.sin(azimuths)])
    return (microphones[reference] - microphones)[:, :2] @ towards / SPEED_OF_SOUND
