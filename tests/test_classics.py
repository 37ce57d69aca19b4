"""ICA, its relatives and the beamformers; and what they and DUET must all do."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyroomacoustics
import pytest
from classic_scenes import delayed, line, reverberant, speech
from conftest import sdrs
from scipy.signal import butter, sosfilt

import bss
from bss.methods.beamforming import mvdr_weights, steering_vectors
from bss.methods.fdica import independent_components
from bss.methods.linear import dithered
from bss.metrics import sir_improvement

RATE = 8000
MICROPHONES, AZIMUTHS = line(3, 0.08), [40, 125]
DETERMINED = ["ica", "fdica", "auxiva", "ilrma"]
BEAMFORMERS = ["delay_and_sum", "mvdr"]
METHODS = ["duet", *DETERMINED, "fastmnmf2", *BEAMFORMERS]


def separate(mixture, method, n_sources=2, **options):
    if method in BEAMFORMERS:
        options = {"microphones": MICROPHONES, "directions": AZIMUTHS} | options
    if method == "fastmnmf2":
        options = {"iterations": 15} | options
    return bss.separate(mixture, RATE, n_sources, method=method, **options)


def plane_waves(sources, microphones, azimuths):
    towards = np.c_[np.cos(np.radians(azimuths)), np.sin(np.radians(azimuths))]
    delays = -towards @ microphones[:, :2].T / 343 * RATE
    return delayed(sources, np.ones_like(delays), delays)


def gain(images, result, reference=0):
    return sir_improvement(images, result.apply, reference).improvement.mean()


@pytest.fixture(scope="module")
def room():
    return reverberant(speech(2, 1, 5, RATE), MICROPHONES, AZIMUTHS, 0.13, RATE)


@pytest.mark.parametrize("method", METHODS)
def test_reference_images_and_apply_agree(method, room):
    mixture = room.sum(axis=0)
    result = separate(mixture, method, reference=2, images=True)
    assert result.images.shape == room.shape
    np.testing.assert_allclose(result.images[:, 2], result.sources, atol=1e-3)
    np.testing.assert_allclose(sum(map(result.apply, room)), result.sources, atol=1e-3)
    errors = [np.var(result.sources.sum(axis=0) - channel) for channel in mixture]
    assert method in BEAMFORMERS or np.argmin(errors) == 2


AWKWARD = {
    "silence": lambda images: np.pad(images, ((0, 0), (0, 0), (2 * RATE, RATE))),
    "empty band": lambda images: sosfilt(butter(24, 0.5, output="sos"), images),
    "dead channel": lambda images: images * [[1], [0], [1]],
    "duplicated channel": lambda images: images[:, [0, 0, 2]],
}
LEAST_GAIN = {"ica": 0, "delay_and_sum": 0, "mvdr": 4}  # they do little in a room


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("fault", AWKWARD)
@pytest.mark.parametrize("method", METHODS)
def test_awkward_input_is_still_separated(method, fault, room):
    images = AWKWARD[fault](room)
    result = separate(images.sum(axis=0), method)
    assert gain(images, result) > LEAST_GAIN.get(method, 5)
    assert result.sources.std() < images.sum(axis=0)[0].std()


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("method", [*DETERMINED, "fastmnmf2"])
def test_half_a_second_with_fewer_talkers_than_asked_for(method, room):
    mixture = room[..., RATE : RATE + RATE // 2].sum(axis=0)
    sources = separate(mixture, method, 3).sources
    np.testing.assert_allclose(sources.sum(axis=0), mixture[0], atol=0.01)


@pytest.mark.parametrize(("n_channels", "n_sources"), [(2, 2), (3, 3), (4, 2)])
@pytest.mark.parametrize("seed", range(3))
def test_ica_recovers_the_images_of_an_instantaneous_mixture(n_channels, n_sources, seed):
    gains = np.random.default_rng(seed).uniform(0.3, 1, (n_sources, n_channels, 1))
    images = gains * speech(n_sources, seed, 6, RATE)[:, None]
    result = separate(images.sum(axis=0), "ica", n_sources, images=True)
    sir = sir_improvement(images, result.apply)
    assert sir.output_sir.min() > 25
    assert np.var(result.images[sir.matching] - images) < 0.01 * np.var(images)


def test_each_bin_is_demixed():
    random = np.random.default_rng(0)
    shape = (3, 10, 2000)
    sources = random.exponential(size=shape) ** 2 * np.exp(2j * np.pi * random.random(shape))
    mixing = random.normal(size=(10, 4, 3)) + 1j * random.normal(size=(10, 4, 3))
    demixing, _ = independent_components(np.einsum("fmk,kft->mft", mixing, sources), 3, 50)
    overall = np.abs(demixing @ mixing)
    assert (np.sort(overall.argmax(axis=2)) == [0, 1, 2]).all()
    assert (np.sort(overall)[..., -2] < 0.03 * overall.max(axis=2)).all()


def test_fdica_is_no_worse_than_auxiva_at_200_ms():
    gains = []
    for seed in range(3):
        images = reverberant(speech(2, seed, 6, RATE), line(2, 0.04), AZIMUTHS, 0.2, RATE)
        gains.append([gain(images, separate(images.sum(0), m)) for m in ("fdica", "auxiva")])
    ours, theirs = np.mean(gains, axis=0)
    assert ours > theirs - 1 > 7


@pytest.mark.parametrize("aligner", ["regional", "posterior", "envelope", "tdoa"])
def test_fdica_owes_its_gain_to_the_aligner(aligner, room):
    def unaligned(bins):
        return np.indices(bins.posteriors.shape[:2])[0]

    results = [separate(room.sum(axis=0), "fdica", aligner=each) for each in (aligner, unaligned)]
    assert gain(room, results[0]) > gain(room, results[1]) + 3


def test_fastmnmf2_gives_what_pyroomacoustics_gives(room):
    mixture = room.sum(axis=0) / np.abs(room.sum(axis=0)).max()
    ours = separate(mixture, "fastmnmf2", 4, seed=3)
    np.random.seed(3)  # noqa: NPY002
    spectrogram = ours.stft.forward(dithered(mixture.astype(np.float32), 3))
    theirs = pyroomacoustics.bss.fastmnmf2(spectrogram.T, n_src=4, n_iter=15).T
    np.testing.assert_allclose(ours.sources, ours.stft.inverse(theirs, room.shape[-1]), atol=1e-3)


@pytest.mark.parametrize("method", ["ilrma", "fastmnmf2"])
def test_seeds_hold_across_threads_and_leave_the_global_generator_alone(method, room):
    def run(seed):
        return separate(room.sum(axis=0), method, seed=seed, iterations=3).sources

    np.random.seed(5)  # noqa: NPY002
    with ThreadPoolExecutor(3) as pool:
        first, other, again = pool.map(run, [0, 1, 0])
    assert np.random.rand() == np.random.RandomState(5).rand()  # noqa: NPY002
    np.testing.assert_array_equal(first, again)
    assert np.abs(first - other).max() > 1e-3


@pytest.mark.parametrize("method", BEAMFORMERS)
@pytest.mark.parametrize("seed", range(3))
def test_beamformers_have_unit_gain_in_the_look_direction(method, seed):
    random = np.random.default_rng(seed)
    microphones, azimuths = random.uniform(-0.1, 0.1, (5, 3)), random.uniform(0, 360, 2)
    images = plane_waves(speech(2, seed, 3, RATE), microphones, azimuths)
    result = separate(
        images.sum(axis=0), method, microphones=microphones, directions=azimuths, reference=seed
    )
    for k, image in enumerate(images):
        assert np.var(result.apply(image)[k] - image[seed]) < 1e-3 * np.var(image[seed])


def test_delay_and_sum_lowers_white_noise_by_the_number_of_microphones():
    noise = np.random.default_rng(0).normal(size=(3, 4 * RATE))
    assert separate(noise, "delay_and_sum").sources.var() == pytest.approx(1 / 3, rel=0.03)


def test_mvdr_nulls_an_interferer():
    steering = steering_vectors(MICROPHONES, np.array(AZIMUTHS), np.array([700.0, 1500]))
    interferer = steering[..., 1].T[..., None] * np.random.default_rng(0).normal(size=50)
    response = np.abs(mvdr_weights(steering, interferer, 1e-5) @ steering)[:, 0]
    np.testing.assert_allclose(response, [[1, 0], [1, 0]], atol=1e-3)


@pytest.mark.parametrize("method", DETERMINED)
def test_too_few_microphones_names_a_method_that_applies(method, room):
    with pytest.raises(ValueError, match=r"4 sources and 3 microphones: use fullrank"):
        separate(room.sum(axis=0), method, 4)
    with pytest.raises(ValueError, match="1 silent or duplicated"):
        separate(room.sum(axis=0)[[0, 1, 1]], method, 3)


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("mvdr", {"directions": None}, "give microphones and directions, or use .* fullrank"),
        ("delay_and_sum", {"microphones": None}, "give microphones and directions"),
        ("mvdr", {"directions": [10]}, "2 azimuths"),
        ("mvdr", {"directions": "left"}, "2 azimuths"),
        ("mvdr", {"directions": [0, np.nan]}, "2 azimuths"),
        ("mvdr", {"loading": 0}, "loading"),
        ("fdica", {"window": 1024}, "window, in seconds"),
        ("fdica", {"window": 4, "hop": 2}, "too short"),
        ("fdica", {"aligner": "optimal"}, "true sources"),
        ("auxiva", {"iterations": 2.5}, "iterations"),
        ("ilrma", {"components": 0}, "components"),
    ],
)
def test_bad_options_are_named(method, options, message, room):
    with pytest.raises(ValueError, match=message):
        separate(room.sum(axis=0), method, **options)


def test_a_recording_that_would_not_fit_in_memory_is_refused():
    noise = np.tile(np.random.default_rng(0).normal(size=(16, RATE)).astype(np.float32), 100)
    with pytest.raises(ValueError, match="too long for this method"):
        separate(noise, "fastmnmf2", 8, hop=0.008)


@pytest.mark.parametrize(
    ("method", "n_channels", "n_sources", "floor"), [("fastmnmf2", 4, 2, 15), ("ilrma", 3, 3, 7)]
)
def test_the_peers_get_a_good_start(method, n_channels, n_sources, floor):
    angles = 180 * (np.arange(n_sources) + 0.5) / n_sources
    images = reverberant(speech(n_sources, 10, 6, 8000), line(n_channels, 0.05), angles, 0.13, 8000)
    mixture = images.sum(axis=0)
    mixture += np.random.default_rng(0).normal(0, 0.01 * mixture.std(), mixture.shape)
    found = bss.separate(mixture, 8000, n_sources, method=method).sources
    assert sdrs(found, images[:, 0]).mean() > floor


def test_iva_turns_a_spare_microphone_against_a_faint_third_talker():
    images = delayed(speech(3, 0, 6, 8000), np.ones((3, 3)), np.outer([-2, 0.3, 2], range(3)))
    images[2] *= 0.3
    found = bss.separate(images.sum(axis=0), 8000, 2, method="auxiva").sources
    assert sdrs(found, images[:2, 0]).min() > 15  # the third is only 10 dB down
