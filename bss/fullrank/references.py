"""The channel at which each talker is given: one for all, unless they have their own."""

import numpy as np

from ..spatial import SPEECH_BAND, bins_in
from .calibration import Calibrated
from .inference import Activity
from .parameters import Parameters, by_owner

# Decibels of signal-to-interference-and-noise ratio. An array's microphones differ by less.
OWN_MICROPHONE = 10.0


def choose_references(
    parameters: Parameters, activity: Activity, owners: np.ndarray, count: int, signal: Calibrated
) -> np.ndarray:
    """(talkers,): where each is clearest, if anyone is far clearer there than at the reference.

    That does not depend on the channels' gains, as the place where each is loudest would.
    """
    recording, channels = signal.recording, np.array(signal.channels)
    powers = _powers(parameters, activity)[:, channels]
    own = by_owner(powers, owners, count)
    missed = own * recording.missing_shares[channels]
    ratios = 10 * np.log10((own + 1e-30) / (powers.sum(axis=0) - own + missed + 1e-30))
    ratios[~own.any(axis=1)] = ratios[own.sum(axis=1).argmax()]  # a silent output
    if recording.is_reference_given or (ratios - ratios[:, :1]).max() < OWN_MICROPHONE:
        return np.full(count, recording.reference)
    return channels[ratios.argmax(axis=1)]


def _powers(parameters: Parameters, activity: Activity) -> np.ndarray:
    """(classes, channels) in the speech band. Then come the noise, and what no class explains."""
    band, subspace = bins_in(parameters.frequencies, SPEECH_BAND), parameters.subspace
    size, dewhitening = subspace.whitening.shape[1], subspace.dewhitening[band].astype(complex)
    lagged = (
        p.reshape(*p.shape[:2], *[p.shape[-1] // size, size] * 2) for p in parameters.covariances
    )
    spatial = np.vstack([np.einsum("fnlilj->fnij", each) for each in lagged])[band]
    shapes = np.einsum("fci,fnij,fcj->nfc", dewhitening, spatial, dewhitening.conj()).real
    variances = activity.variances[:, : len(shapes), band].mean(axis=0)
    outside = np.einsum("fcc->c", subspace.covariance[band]).real
    outside = outside - (np.abs(dewhitening) ** 2).sum(axis=(0, 2))
    return np.vstack([np.einsum("nf,nfc->nc", variances, shapes), outside.clip(0)])
