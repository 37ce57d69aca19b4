"""What `bss.separate` does with awkward and with impossible input."""

import numpy as np
import pytest
from classic_scenes import speech
from conftest import RATE, sdrs
from scipy.signal import resample_poly
from talking import with_hiss

import bss
from bss.scan import scan

each_method = pytest.mark.parametrize(("method", "floor"), [("fullrank", 10), ("sawada2007", 3)])


def with_silence(signals, at):
    return np.insert(signals, [at] * (3 * RATE), 0, axis=-1)


def with_channel(images, index, gain):
    return np.insert(images, index, gain * images[:, 1], axis=1)


def telephone(images):
    spectra = np.fft.rfft(images)
    hertz = np.fft.rfftfreq(images.shape[-1], 1 / RATE)
    return np.fft.irfft(spectra * ((hertz > 300) & (hertz < 3400)))


AWKWARD = {
    "silence at the start": lambda images: with_silence(images, 0),
    "silence in the middle": lambda images: with_silence(images, 2 * RATE),
    "a telephone band": telephone,
    "a dead channel": lambda images: with_channel(images, 2, 0),
    "a duplicated channel": lambda images: with_channel(images, 2, 1),
    "a microphone of reversed polarity": lambda images: images * np.array([1, -1, 1])[:, None],
}


@each_method
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_recordings_separate(room, case, method, floor):
    images = AWKWARD[case](room.images)
    sources = bss.separate(images.sum(axis=0), RATE, 3, method=method).sources
    assert sdrs(sources, images[:, 0]).mean() > floor


@each_method
def test_an_empty_upper_band(room, method, floor):
    sources = bss.separate(resample_poly(room.mixture, 4, 1, axis=1), 4 * RATE, 3, method=method)
    assert room.sdr(resample_poly(sources.sources, 1, 4, axis=1)) > floor


@each_method
@pytest.mark.parametrize("hiss", [0, 1e-5])
def test_a_dead_first_channel_is_not_the_reference(room, method, floor, hiss):
    dead = hiss * np.random.default_rng(0).standard_normal(4 * RATE)
    sources = bss.separate(np.vstack([dead, room.mixture]), RATE, 3, method=method).sources
    assert room.sdr(sources) > floor


@each_method
@pytest.mark.parametrize("channel", [0, 3])
@pytest.mark.parametrize("fault", ["hiss", "faint hiss", "hum", "dropout", "unplugged"])
def test_a_faulty_channel_is_ignored(room, method, floor, channel, fault):
    time, level = np.arange(4 * RATE) / RATE, room.mixture.std()
    hiss = level * np.random.default_rng(0).standard_normal(len(time))
    working = np.roll(room.mixture[1], 1)
    faulty = {
        "hiss": 0.03 * hiss,
        "faint hiss": 1e-4 * hiss,
        "hum": 0.1 * level * np.sin(2 * np.pi * 60 * time),
        "dropout": working * (time < 3),
        "unplugged": working * (time > 1) + 1e-4 * hiss,
    }[fault]
    result = bss.separate(np.insert(room.mixture, channel, faulty, 0), RATE, 3, method=method)
    assert room.sdr(result.sources) > floor


def test_a_working_channel_is_kept_however_weak(room):
    gains = np.array([[1], [1e-3], [1e-3]])
    assert room.sdr(bss.separate(room.mixture * gains, RATE, 3).sources) > 10


@pytest.mark.parametrize("lost", [0.2, 1.2])
def test_a_dropout_in_stereo_spoils_only_its_own_time(room, lost):
    images, cut = room.images[:2, :2], round((4 - lost) * RATE)
    mixture = images.sum(axis=0)
    mixture[1, cut:] = 0
    sources, end = bss.separate(mixture, RATE, 2).sources, cut - RATE // 4
    assert sdrs(sources[:, :end], images[:, 0, :end]).min() > 10
    assert sdrs(sources.sum(axis=0, keepdims=True), mixture[:1]) > 12


def test_a_dropout_of_the_reference_is_filled_from_the_other_channels(room):
    mixture, gap = room.mixture.copy(), np.s_[:, 2 * RATE : round(2.25 * RATE)]
    mixture[0][gap[1]] = 0
    result = bss.separate(np.vstack([mixture, 0 * mixture[0]]), RATE, 3, reference=0, images=True)
    sources = result.sources
    assert room.sdr(sources) > 10 and sdrs(sources[gap], room.images[:, 0][gap]).mean() > 3
    assert np.allclose(result.images[:, 0], sources, atol=1e-4)


def test_a_gated_reference_is_not_filled_with_a_talker_whom_it_never_heard():
    own, other = speech(2, 1, 8, RATE) * np.repeat([[1, 0] * 2, [0, 1] * 2], 2 * RATE, axis=1)
    mixture = np.array([own, with_hiss(other + 0.03 * own, 70)])
    sources = bss.separate(mixture, RATE, 2, reference=0).sources
    assert sdrs(sources.sum(axis=0)[None], own[None]) > 10


def test_a_dropout_that_leaves_faint_noise_is_found_in_a_noisy_room():
    mixture = np.random.default_rng(0).standard_normal((3, 5 * RATE))
    mixture[1, 2 * RATE : 4 * RATE] *= 1e-4
    missing = ~scan(mixture, RATE).present([0, 1, 2])
    assert np.argwhere(missing).tolist() == [[1, step] for step in range(40, 80)]


def test_the_quiet_track_of_a_call_is_no_dropout():
    dry = speech(2, 1, 9, RATE) * np.repeat([[1, 0, 0] * 3, [0, 0, 1] * 3], RATE, axis=1)
    images = dry[:, None] * np.array([[1, 0], [0.1, 1]])[..., None]
    sources = bss.separate(with_hiss(images.sum(axis=0), 55), RATE, 2, reference=0).sources
    assert sdrs(sources, images[:, 0]).min() > 25


def test_numpy_integers_are_numbers(room):
    found = bss.separate(room.mixture, np.int16(RATE), np.uint8(3), seed=np.int8(0))
    assert (found.sources == bss.separate(room.mixture, RATE, 3).sources).all()


@pytest.mark.parametrize("method", ["fullrank", "sawada2007"])
def test_apply_refuses_other_shapes(room, method):
    apply = bss.separate(room.mixture, RATE, 3, method=method).apply
    for signals in room.mixture.T, room.mixture[0], np.tile(room.mixture, 2):
        with pytest.raises(ValueError, match="apply"):
            apply(signals)


def test_a_duplicated_channel_of_three_leaves_stereo(room):
    stereo, doubled = (bss.separate(room.mixture[c], RATE, 3) for c in ([0, 1], [0, 0, 1]))
    assert sdrs(doubled.sources, stereo.sources).min() > 25


@pytest.mark.parametrize("silence", [False, True])
def test_an_offset_is_removed(room, silence):
    images = with_silence(room.images, RATE) if silence else room.images
    sources = bss.separate(images.sum(axis=0) + np.array([[0.3], [-2], [1]]), RATE, 3).sources
    assert sdrs(sources, images[:, 0]).mean() > 10


@each_method
def test_clipping(room, method, floor):
    level = np.quantile(np.abs(room.mixture), 0.995)
    sources = bss.separate(room.mixture.clip(-level, level), RATE, 3, method=method).sources
    assert room.sdr(sources) > floor - 2


@pytest.mark.parametrize("real", [1, 2])
def test_fewer_talkers_than_asked_for(room, real):
    images = room.images[:real]
    sources = bss.separate(images.sum(axis=0), RATE, 3).sources
    assert sdrs(sources, images[:, 0]).min() > 15
    assert sdrs(sources.sum(axis=0, keepdims=True), images.sum(axis=0)[:1]) > 15


@each_method
def test_the_level_and_type_do_not_matter(room, method, floor):
    integers = np.round(room.mixture * 2**16).clip(-32768, 32767).astype(np.int16)
    expected = bss.separate(integers, RATE, 3, method=method).sources
    assert room.sdr(expected / 2**16) > floor
    for level in 1e-6, 1e6:
        sources = bss.separate(integers / 32768 * level, RATE, 3, method=method).sources
        assert np.allclose(sources / level, expected / 32768, atol=1e-4)


@pytest.mark.parametrize("method", ["fullrank", "sawada2007"])
@pytest.mark.parametrize("seed", range(16))
def test_odd_signals_give_finite_bounded_output(method, seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(2, 17), rng.integers(RATE, 2 * RATE)
    tones = np.sin(rng.random((shape[0], 1)) * 6 + np.arange(shape[1]) * np.pi / rng.integers(1, 9))
    clicks = np.zeros(shape)
    clicks[np.arange(shape[0]), rng.integers(20, size=shape[0]) + 1000] = 1
    steps = np.cumsum(rng.standard_normal(shape), axis=1)
    fading = rng.standard_normal(shape) * np.geomspace(1, 1e-30, shape[1])
    mixture = [tones + 0.3 * clicks, clicks, steps, fading][seed % 4]
    before = mixture.copy()
    sources = bss.separate(mixture, RATE, int(rng.integers(2, 9)), method=method).sources
    # Outputs may exceed the mixture where they cancel, as they can in a lone pure tone.
    assert np.linalg.norm(sources, axis=1).max() < 5 * np.linalg.norm(mixture[0])
    assert (mixture == before).all()


NOISE = np.random.default_rng(0).standard_normal((3, RATE))
IMPOSSIBLE = [
    ("mono", NOISE[0], {}),
    ("mono", NOISE[:1], {}),
    ("mono", NOISE[:1].T, {}),
    ("mono", NOISE * [[0], [1], [0]], {}),
    ("identical", NOISE[[0, 0, 0]], {}),
    ("identical", NOISE[0] * [[1], [-0.3]], {}),
    ("silent", 0 * NOISE, {}),
    ("silent", 0 * NOISE + 0.1, {}),
    (r"NaN.*channel 0, sample 7\)", np.where(np.arange(RATE) == 7, np.nan, NOISE), {}),
    ("infinite", NOISE * np.inf, {}),
    ("too short", NOISE[:, :100], {}),
    ("too short", NOISE[:, :0], {}),
    ("transposed", NOISE.T, {}),
    ("channels, samples", NOISE[None], {}),
    ("real numbers", NOISE + 0j, {}),
    ("real numbers", "talk.wav", {}),
    ("17 channels", np.resize(NOISE, (17, RATE)), {}),
    ("too long", np.broadcast_to(np.int8(1), (2, 10**8)), {}),
    ("too long", np.broadcast_to(np.int8(1), (2, 10**12)), {}),
    ("from 1 to 8", NOISE, {"n_sources": 0}),
    ("from 1 to 8", NOISE, {"n_sources": 9}),
    ("from 1 to 8", NOISE, {"n_sources": 2.5}),
    ("sample rate", NOISE, {"sample_rate": 16}),
    ("reference", NOISE, {"reference": 3}),
    ("reference", NOISE * [[1], [1], [0]], {"reference": 2}),
    ("seed", NOISE, {"seed": -1}),
    ("microphones", NOISE, {"microphones": [[0, 0]]}),
    ("unknown method", NOISE, {"method": "sawada"}),
    ("options are: aligner, delays", NOISE, {"iteration": 3}),
    ("true or false", NOISE, {"noise": [1]}),
    ("unknown aligner", NOISE, {"aligner": "best"}),
    ("true sources", NOISE, {"aligner": "optimal"}),
    ("span", NOISE, {"span": 0}),
    ("iterations", NOISE, {"method": "sawada2007", "iterations": "many"}),
    ("window", NOISE, {"method": "sawada2007", "window": 1024}),
    ("unknown classifier", NOISE, {"method": "sawada2007", "classifier": "white"}),
    ("true sources", NOISE, {"method": "sawada2007", "aligner": "optimal"}),
]


@pytest.mark.parametrize(("cause", "mixture", "changes"), IMPOSSIBLE)
def test_what_cannot_work_is_named(cause, mixture, changes):
    with pytest.raises(ValueError, match=cause):
        bss.separate(mixture, **{"sample_rate": RATE, "n_sources": 2} | changes)
