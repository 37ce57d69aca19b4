"""Single-talker segments: groups of half-second segments whose sound comes from one place.

A segment's *signature* is the mean of z z^H in each bin, for whitened observations z of unit norm,
less what sound from everywhere would give. It holds the reflections as well as the direction, so it
tells talkers apart in any room and on any array. Overlapping talkers add their signatures.
"""

from dataclasses import dataclass

import numpy as np

from ..compiled.threads import map_threads
from ..sampling import spread
from ..spatial import (
    DIRECTION_BAND,
    SEGMENT_FRAMES,
    bins_in,
    coarse_stft,
    members_of,
    packed,
    segment_length,
    spherical_kmeans,
)
from ..vectors import adjoint, unit
from .calibration import Calibrated
from .noise import above_floor

BIN_STEP = 3  # neighbours add little
MAX_CHANNELS = 4
BLOCK = 48  # segments read together, which share a noise floor
LOADING = 0.1  # of the whitening, which would otherwise erase a talker who is always heard
DECAY = 0.7  # of the power one frame before. What falls faster is an echo, or follows a clap.
SPEECH = 0.06  # of a segment's time-frequency bins must be above the noise
SAME_GROUP = 0.65  # cosine with a group's mean: about 0.88 for its talker, under 0.55 for others
NEIGHBOURS = 0.58  # the same between two segments, which are noisier than a mean
# Two talkers in one direction make one group with two halves. They are two if the cut explains this
# share of the variance across it, and their signatures' cosine, bin by bin, is below the second.
MIN_SPLIT_VARIANCE, MAX_HALVES_COSINE = 0.92, 0.83
INTRUSION = 0.15  # of cosine, over what a talker's segments usually have with another
MIN_SEGMENTS, MIN_HALF = 3, 5
CANDIDATES, MAX_GROUPS = 256, 24


@dataclass(frozen=True)
class Segments:
    length: int
    """Samples in a segment."""
    speech: np.ndarray
    """(segments,): the share of time-frequency bins above the noise, or 0 without speech."""
    likeness: np.ndarray
    """(groups, segments): the cosine between signatures. Those heard longest come first."""
    cosines: np.ndarray
    """(groups, groups): between their signatures."""

    @property
    def alone(self) -> np.ndarray:
        """(groups, segments) booleans."""
        return members_of(self.likeness, SAME_GROUP)

    def purest(self) -> np.ndarray:
        """`alone`, less the segments in which a second talker shows as an unusual likeness."""
        alone = self.alone
        for k in np.flatnonzero(alone.any(axis=1)):
            others = np.delete(self.likeness, k, axis=0)[:, alone[k]]
            excess = (others - np.quantile(others, 0.25, axis=1, keepdims=True)).max(
                axis=0, initial=0
            )
            alone[k, alone[k]] = excess <= max(INTRUSION, np.median(excess))
        return alone

    @property
    def continuity(self) -> np.ndarray:
        """(groups,): the share of each one's segments that another of its own follows."""
        return _continuity(self.alone)

    @property
    def share_alone(self) -> float:
        """Of the segments with speech."""
        return self.alone.sum() / max(1, np.count_nonzero(self.speech))


def find_segments(signal: Calibrated, wanted: int = 0) -> Segments:
    """If `wanted` talkers are known to be there, either sign of two halves splits a group."""
    signatures, speech = _signatures(signal)
    speech[speech <= SPEECH] = 0
    signatures[speech == 0] = 0
    centres = _groups(signatures, speech)
    centres = _split_groups(centres, signatures, min(signal.shape[0], MAX_CHANNELS), wanted)
    likeness = centres @ signatures.T
    alone = members_of(likeness, SAME_GROUP)
    in_runs = np.flatnonzero(_continuity(alone))  # as a talker's come
    order = in_runs[np.argsort(-alone[in_runs].sum(axis=1), kind="stable")]
    length = segment_length(signal.sample_rate)
    return Segments(length, speech, likeness[order], centres[order] @ centres[order].T)


def _continuity(alone: np.ndarray) -> np.ndarray:
    return (alone[:, 1:] & alone[:, :-1]).sum(axis=1) / alone.sum(axis=1).clip(1)


def _signatures(signal: Calibrated) -> tuple[np.ndarray, np.ndarray]:
    """(segments, features) at unit norm, and each segment's share of bins above the noise."""
    stft, channels = coarse_stft(signal.sample_rate), spread(range(signal.shape[0]), MAX_CHANNELS)
    bins = bins_in(stft.frequencies(signal.sample_rate), DIRECTION_BAND, BIN_STEP)
    length, size = SEGMENT_FRAMES * stft.hop, len(channels)
    n_segments = -(-signal.shape[1] // length)
    edges = np.linspace(0, n_segments, 1 + max(1, n_segments // BLOCK)).astype(int)

    def directions(block: int) -> np.ndarray:
        """(bins, channels, frames): at unit norm, or zero in the noise and in echoes."""
        first, last = edges[block : block + 2]
        firsts = range(first * length, min(last * length, signal.shape[1]), length)
        samples = np.hstack([signal[channels, at : at + length] for at in firsts])
        x = stft.forward(samples, bins.stop)[:, bins].swapaxes(0, 1)
        n_frames = (last - first) * SEGMENT_FRAMES
        x = np.pad(
            x[..., 1 : n_frames + 1], ((0, 0), (0, 0), (0, max(0, n_frames + 1 - x.shape[-1])))
        )
        power = (x.real**2 + x.imag**2).sum(axis=1)
        is_direct = above_floor(x, power) & (power > DECAY * np.roll(power, 1, axis=-1))
        return x * (is_direct / np.sqrt(power + np.float32(1e-30)))[:, None]

    sampled = spread(range(len(edges) - 1), 6)
    sample = dict(zip(sampled, map_threads(directions, sampled), strict=True))
    scatter = sum(u @ adjoint(u) for u in sample.values())
    scatter /= np.einsum("fii->f", scatter).real[:, None, None] + 1e-20
    factor = np.linalg.cholesky(scatter + LOADING / size * np.eye(size))
    whitening = np.linalg.inv(factor).astype(np.complex64)
    signatures = np.empty((n_segments, len(whitening) * size**2), np.float32)
    speech = np.empty(n_segments)

    def describe(block: int) -> None:
        z = whitening @ (sample[block] if block in sample else directions(block))
        z /= np.sqrt((z.real**2 + z.imag**2).sum(axis=1, keepdims=True) + np.float32(1e-20))
        z = z.reshape(len(z), size, -1, SEGMENT_FRAMES).transpose(2, 0, 1, 3)
        sums = z @ adjoint(z)
        counts = np.einsum("sfii->sf", sums).real[..., None, None]
        directional = packed(sums) - counts * np.eye(size, dtype=np.float32) / size
        rows = slice(edges[block], edges[block + 1])
        signatures[rows] = unit((directional / np.sqrt(counts + 2)).reshape(len(z), -1))
        speech[rows] = counts.mean(axis=(1, 2, 3)) / SEGMENT_FRAMES

    map_threads(describe, range(len(edges) - 1))
    return signatures, speech


def _groups(signatures: np.ndarray, speech: np.ndarray) -> np.ndarray:
    """(groups, features): the densest group among the segments still free, again and again."""
    free = speech > 0
    centres: list[np.ndarray] = []
    while len(centres) < MAX_GROUPS and free.sum() >= MIN_SEGMENTS:
        rows = np.flatnonzero(free)
        tried = rows[np.argsort(-speech[rows], kind="stable")[:CANDIDATES]]
        closeness = (signatures[tried] @ signatures.T - NEIGHBOURS).clip(0) * free
        members = closeness[closeness.sum(axis=1).argmax()] > 0
        if members.sum() < MIN_SEGMENTS:
            break
        centre = unit(members.astype(np.float32) @ signatures)[None]
        (centre,), (members,) = spherical_kmeans(
            signatures, centre, 2, np.where(free, SAME_GROUP, np.inf)
        )
        free &= ~members
        if members.sum() >= MIN_SEGMENTS:
            centres.append(centre)
        if not members.any():
            break
    return np.array(centres, np.float32).reshape(-1, signatures.shape[1])


def _split_groups(
    centres: np.ndarray, signatures: np.ndarray, size: int, wanted: int
) -> np.ndarray:
    while 0 < len(centres) < MAX_GROUPS:
        groups = members_of(centres @ signatures.T, SAME_GROUP)
        splits = [_halves(signatures[members], size) for members in groups]
        k = max(range(len(splits)), key=lambda k: splits[k][0] - splits[k][1])
        variance, cosine, halves = splits[k]
        enough = any if len(centres) < wanted else all
        if not enough([variance > MIN_SPLIT_VARIANCE, cosine < MAX_HALVES_COSINE]):
            break
        centres = np.vstack([centres[:k], halves, centres[k + 1 :]])
    return centres


def _halves(members: np.ndarray, size: int) -> tuple[float, float, np.ndarray]:
    """The best cut of a group: how clear it is, the cosine of its halves, and their centres."""
    members = members[spread(range(len(members)), CANDIDATES)]
    if (count := len(members)) < 2 * MIN_HALF:
        return 0.0, 1.0, members
    by_bin = members.reshape(count, -1, size**2)
    usual = unit(by_bin.sum(axis=0))  # along this, segments differ only in which bins are loud
    across = (by_bin - np.vecdot(by_bin, usual)[..., None] * usual).reshape(count, -1)
    across -= across.mean(axis=0)
    places = np.linalg.eigh(across @ across.T)[1][:, -1]
    order, below = np.argsort(places), np.arange(MIN_HALF, count - MIN_HALF + 1)
    explained = np.cumsum(places[order])[below - 1] ** 2 * count / (below * (count - below))
    a, b = (by_bin[rows].sum(axis=0) for rows in np.split(order, [below[explained.argmax()]]))
    cosine = (a * b).sum() / (np.linalg.norm(a, axis=1) @ np.linalg.norm(b, axis=1) + 1e-12)
    return float(explained.max()), float(cosine), unit(np.array([a.ravel(), b.ravel()]))
