"""The default method: its model against dense algebra, and its results against known sources."""

import numpy as np
import pytest
from bss.experiments import iter_scenes
from classic_scenes import delayed, line, reverberant, speech
from conftest import RATE, TRIANGLE, sdrs
from scipy.ndimage import convolve1d
from scipy.signal import resample_poly

import bss
from bss.fullrank import multiframe, refinement, splitting
from bss.fullrank.direct_path import fit_direct_paths
from bss.masks import apply_masks, binary_masks

FRAMES, SIZE, SPAN, TALKERS = 30, 2, 3, 3
BINS = 44  # four bands, in more than one group of lanes
HERTZ = 30.0 * np.arange(BINS)
TAPER = 0.99 ** np.abs(np.subtract.outer(*[np.arange(SPAN).repeat(SIZE)] * 2))


def talker_covariances(variances, covariances):
    """Each talker's dense covariance over a whole bin."""
    length = (len(variances) + SPAN - 1) * SIZE
    dense = np.zeros((TALKERS, length, length), complex)
    for t, frame in enumerate(variances):
        reached = slice(t * SIZE, (t + SPAN) * SIZE)
        dense[:, reached, reached] += frame[:, None, None] * covariances
    return dense


def random_bin(seed, n_frames=FRAMES):
    """A model of one bin, and its observations followed by silence."""
    rng = np.random.default_rng(seed)
    roots = rng.standard_normal((TALKERS, SPAN * SIZE, 4 * SPAN * SIZE)).view(complex) / 5
    z = rng.standard_normal((n_frames, 2 * SIZE)).view(complex) * rng.random((n_frames, 1))
    padded = np.pad(z.ravel(), (0, (SPAN - 1) * SIZE))
    return z, padded, rng.random((n_frames, TALKERS)) + 0.1, roots @ roots.conj().mT


def many_bins(seed):
    """Different bins: observations, padded observations, variances and covariances."""
    parts = map(np.array, zip(*(random_bin([seed, f]) for f in range(BINS)), strict=True))
    z, padded, variances, covariances = parts
    return z.mT, padded, variances.transpose(1, 2, 0).astype(np.float32, "C"), covariances


def plain_step(padded, v, r):
    """K of each class, the observed and expected terms of each frame, and the likelihood."""
    inverse = np.linalg.inv(talker_covariances(v, r).sum(axis=0))
    y, reaches = inverse @ padded, [slice(t * SIZE, (t + SPAN) * SIZE) for t in range(FRAMES)]
    terms = np.array([[np.outer(y[at], y[at].conj()), inverse[at, at]] for at in reaches])
    observed, expected = np.einsum("tn,tkij->knij", v, terms)
    likelihood = np.linalg.slogdet(inverse)[1] - np.vdot(padded, y).real
    return 2 * np.linalg.solve(observed + expected, observed), terms, likelihood


def with_neighbours(values, frame_weight, bin_weight):
    for axis, weight in (0, frame_weight), (2, bin_weight):
        values = convolve1d(values, [weight, 1 - 2 * weight, weight], axis, mode="nearest")
    return values


def with_nearby_bands(bands):
    """From four bands of 11 bins to each bin."""
    weights = np.maximum(0, 1 - abs(np.arange(4)[:, None] - np.arange(4)) / 3)
    return (bands @ (0.75 * weights / weights.sum(axis=0) + 0.25 / 4)).repeat(11, axis=-1)


@pytest.mark.parametrize("seed", range(2))
def test_the_filter_is_the_gaussian_conditional_mean(seed):
    z, padded, variances, covariances = many_bins(seed)
    variances[5 : 5 + 30 * seed, 1] = 0  # a talker who is held silent
    found = multiframe.wiener_filter(z, variances, np.split(covariances, [5]), TALKERS, SIZE)
    for f in range(BINS):
        dense = talker_covariances(variances[..., f], covariances[f])
        expected = (dense @ np.linalg.solve(dense.sum(axis=0), padded[f])).reshape(
            TALKERS, -1, SIZE
        )
        assert np.allclose(found[:, :, f], expected[:, :FRAMES].mT, atol=3e-4)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.filterwarnings("ignore:invalid value", "ignore:divide by zero")
def test_an_iteration_follows_its_formulas(seed):
    z, padded, variances, covariances = many_bins(seed)
    variances[: 26 * seed, 0] = 0  # a talker who is held silent
    found, (learnt,), likelihood = multiframe.fit(
        z, HERTZ, variances, [covariances], TALKERS - 1, 1
    )

    sums, likelihoods = [], []
    for f, (v, r) in enumerate(zip(variances.transpose(2, 0, 1), covariances, strict=True)):
        step, terms, own_likelihood = plain_step(padded[f], v, r)
        likelihoods.append(own_likelihood)
        assert np.allclose(learnt[f], step @ r @ step.conj().mT * TAPER, atol=2e-3)
        sums.append(np.einsum("nij,tkji->ktn", r, terms).real * [v**2, v])
    assert likelihood == pytest.approx(np.mean(likelihoods) / FRAMES, abs=1e-3)

    power, count = np.stack(sums, axis=-1)
    assert np.allclose(found[:, -1], power[:, -1].sum(axis=0) / count[:, -1].sum(axis=0), rtol=2e-3)
    free = with_neighbours(power, 0.12, 0.17) / with_neighbours(count, 0.12, 0.17)
    traces = np.einsum("fnii->nf", covariances).real
    levels = (variances * traces).reshape(FRAMES, TALKERS, 4, 11).mean(axis=-1)[..., [1, 1, 2, 3]]
    shrinkage = 0.33 + 2.7 * (levels[:, -1:] / levels.sum(axis=1, keepdims=True)).repeat(
        11, axis=-1
    )
    usual = with_neighbours(with_nearby_bands(levels), 0.2, 0)
    degrees = with_neighbours(count, 0.12, 0.17) + 0.09
    target = free / (1 + shrinkage * (free * traces / usual) ** 0.25 * degrees**0.5)
    expected = target * np.clip(target / variances, 0.2, 3) ** 0.25
    expected[variances == 0] = 0
    assert np.allclose(found[:, :-1], expected[:, :-1], rtol=2e-3)


def test_a_step_repeats_half_of_the_last_one():
    z, padded, variances, covariances = many_bins(0)
    (later, (once,), _), (_, (twice,), _) = (
        multiframe.fit(z, HERTZ, variances, [covariances], TALKERS - 1, n) for n in (1, 2)
    )
    for f in range(0, BINS, 7):
        first = plain_step(padded[f], variances[..., f], covariances[f])[0]
        step = plain_step(padded[f], later[..., f], once[f])[0] + (first - np.eye(SPAN * SIZE)) / 2
        assert np.allclose(twice[f], step @ once[f] @ step.conj().mT * TAPER, atol=3e-3)


def test_the_upper_ranges_stop_after_their_share_of_the_iterations():
    z, _, variances, covariances = many_bins(0)
    parts = np.split(covariances, [22])
    one, two = (multiframe.fit(z, HERTZ, variances, parts, TALKERS - 1, n) for n in (1, 2))
    assert np.array_equal(one[0][..., 22:], two[0][..., 22:]) and np.array_equal(
        one[1][1], two[1][1]
    )
    assert not np.allclose(one[0][..., :22], two[0][..., :22], rtol=0.05)


def test_a_class_that_holds_two_talkers_is_split_by_who_is_louder():
    rng = np.random.default_rng(0)
    who, hertz = rng.integers(3, size=40).repeat(4), 30.0 * np.arange(100)
    paths = rng.standard_normal((100, 3, 6)).view(complex)
    z = paths[..., who] * rng.standard_normal((100, 1, 320)).view(complex)
    z = (z + 0.1 * rng.standard_normal((100, 3, 320)).view(complex)).astype(np.complex64)
    shares = np.array([who < 2, 0.6 * (who == 2), 0.4 * (who == 2)], np.float32).T[..., None]
    units = z / np.linalg.norm(z, axis=1, keepdims=True)
    shapes = np.einsum("tn,fit,fjt->fnij", shares[..., 0], units, units.conj()) / len(who)
    classes = refinement.Classes(shares.repeat(100, axis=-1), shapes)

    best, _ = splitting.splits(z, hertz, refinement.Start(shapes, shares), classes)
    found = best.activity[..., 0].argmax(axis=1)
    assert max((found == np.array(order)[who]).mean() for order in ([0, 2, 1], [2, 0, 1])) > 0.95


@pytest.mark.parametrize(
    ("given", "place"),
    [
        (
            {
                "experiment": "regimes",
                "room.rt60": 0.45,
                "case": "Over-determined: 4 mics, 2 talkers",
            },
            1,
        ),
        ({"experiment": "methods", "room.rt60": 0.38, "room.distance": 1.2}, 2),
    ],
    ids=["a split of two classes", "the bin-wise start"],
)
def test_a_wrong_start_that_is_likely_does_not_win(given, place):
    scene = list(iter_scenes(given | {"combinations": place + 1}))[place]
    sources = bss.separate(scene.mixture, scene.sample_rate, len(scene.references)).sources
    assert sdrs(sources, scene.references).min() > 12


def test_the_classification_with_tied_bins_follows_its_formulas():
    rng = np.random.default_rng(0)
    z = rng.standard_normal((BINS, 3, 2 * FRAMES)).view(complex)
    roots = rng.standard_normal((BINS, TALKERS, 3, 8)).view(complex)
    shapes, activity = roots @ roots.conj().mT, rng.dirichlet(np.ones(TALKERS), (FRAMES, 4)).mT
    found = refinement.refine(z, HERTZ, refinement.Start(shapes, activity.astype(np.float32)), 2)

    z /= np.linalg.norm(z, axis=1, keepdims=True)
    posteriors = np.zeros((FRAMES, TALKERS, BINS))
    for iteration in range(4):
        if iteration == 2:
            activity = posteriors.reshape(FRAMES, TALKERS, 4, 11).mean(axis=-1)
        distances = np.einsum("fit,fnij,fjt->tnf", z.conj(), np.linalg.inv(shapes), z).real
        priors = (with_neighbours(posteriors, 0.27, 0.27) + 0.1) * (
            with_nearby_bands(activity) + 1e-4
        )
        posteriors = priors / distances**3 / np.linalg.det(shapes).real.T
        posteriors /= posteriors.sum(axis=1, keepdims=True)
        shapes = np.einsum("tnf,fit,fjt->fnij", posteriors / distances, z, z.conj())
        shapes /= np.einsum("fnii->fn", shapes)[..., None, None]
    assert np.allclose(found.posteriors, posteriors, atol=1e-2)
    assert np.allclose(found.covariances, shapes, atol=1e-2)


def test_known_delays_are_found_and_carried_to_other_bins():
    rng = np.random.default_rng(0)
    delays = np.array([[0, 0.3, -25.2], [0, -1.7, 60.0]])[..., None]
    paths = np.array([1, 0.5, 2])[:, None] * np.exp(-2j * np.pi * delays * np.arange(600) / 768)
    centroids = paths[..., :384] * np.exp(2j * np.pi * rng.random((2, 1, 384)))
    found = fit_direct_paths(centroids, np.arange(600) / 0.096)
    assert np.allclose(found / found[:, :1], paths, atol=0.02)


def test_it_beats_the_ideal_binary_mask_with_more_talkers_than_microphones():
    images = reverberant(speech(4, 3, 6, RATE), TRIANGLE, [70, 150, 245, 315], 0.25, RATE)
    stft, mixture, references = bss.Stft(1024, 256), images.sum(axis=0), images[:, 0]
    ideal = apply_masks(binary_masks(np.abs(stft.forward(references))), stft, 0, mixture)
    found = bss.separate(mixture, RATE, 4).sources
    assert sdrs(found, references).mean() > sdrs(ideal, references).mean()


@pytest.mark.parametrize(("method", "measured"), [("fullrank", 14.6), ("sawada2007", 3.4)])
def test_a_loss_of_one_decibel_is_noticed(method, measured):
    scores = []
    for seed, rt60 in enumerate([0.15, 0.25, 0.35]):
        images = reverberant(speech(4, seed, 6, RATE), TRIANGLE, [70, 150, 245, 315], rt60, RATE)
        scores += list(
            sdrs(bss.separate(images.sum(axis=0), RATE, 4, method=method).sources, images[:, 0])
        )
    assert np.mean(scores) > measured - 0.5


@pytest.mark.parametrize(("count", "spacing"), [(2, 0.02), (2, 1.8), (4, 0.05), (12, 0.03)])
def test_any_array_needs_no_geometry(count, spacing):
    images = reverberant(speech(2, 2, 4, RATE), line(count, spacing), [50, 140], 0.2, RATE)
    result = bss.separate(images.sum(axis=0), RATE, 2, reference=1, images=True)
    assert sdrs(result.sources, images[:, 1]).mean() > 10
    assert sdrs(result.images[:, -1], images[:, -1]).mean() > 10
    assert np.allclose(result.images[:, 1], result.sources, atol=1e-4)


@pytest.mark.parametrize("rate", [11025, 44100, 96000])
def test_the_sample_rate_does_not_matter(room, rate):
    found = bss.separate(resample_poly(room.mixture, rate, RATE, axis=1), rate, 3).sources
    assert room.sdr(resample_poly(found, RATE, rate, axis=1)) > 11


def test_a_talker_12_db_louder_takes_one_output(room):
    images = room.images * np.array([4, 1, 1])[:, None, None]
    assert sdrs(bss.separate(images.sum(axis=0), RATE, 3).sources, images[:, 0]).min() > 7


def test_noise_is_kept_out_of_the_outputs():
    images = reverberant(speech(2, 2, 6, RATE), line(4, 0.08), [50, 140], 0.2, RATE)
    mixture = images.sum(axis=0)
    mixture += np.random.default_rng(0).standard_normal(mixture.shape) * mixture.std() / 3
    with_class, without = (
        sdrs(bss.separate(mixture, RATE, 2, noise=flag).sources, images[:, 0]).mean()
        for flag in (True, False)
    )
    assert with_class > max(without + 1, 10)  # the mixture's own SNR is 9.5 dB


def test_a_hum_is_kept_out_of_the_outputs(room):
    tones = np.exp(2j * np.pi * np.outer([50, 150, 250, 1000], np.arange(4 * RATE) / RATE))
    amplitudes = 0.3 * room.mixture.std() * np.exp(1j * np.random.default_rng(0).random((3, 4)))
    sources = bss.separate(room.mixture + (amplitudes @ tones).real, RATE, 3).sources
    left = 2 * np.abs(sources.sum(axis=0) @ tones.conj().T) / tones.shape[1]
    assert (left < 0.5 * np.abs(amplitudes[0])).all() and room.sdr(sources) > 9


def test_masks_and_apply_describe_the_result(room):
    result = bss.separate(room.mixture, RATE, 3)
    assert np.allclose(result.masks.sum(axis=0), 1, atol=1e-5)
    masked = apply_masks(result.masks, result.stft, 0, room.mixture)
    assert room.sdr(masked) > 7
    parts = sum(result.apply(image) for image in room.images)
    assert sdrs(parts, result.sources).min() > 40
    assert sdrs(result.apply(room.mixture + 0.1), result.sources).min() > 40


def test_talkers_keep_their_outputs_through_long_pauses():
    talking = np.repeat([[1, 0, 0, 1], [1, 1, 0, 0], [0, 1, 1, 1]], 18 * RATE, axis=1)
    dry = np.tile(speech(3, 4, 6, RATE), 12) * talking
    images = delayed(dry, np.ones((3, 2)), [[0, -1.1], [0, 0.1], [0, 1.2]])
    mixture, shares = images.sum(axis=0), []

    blocks = list(bss.separate_stream(mixture, RATE, 3, progress=shares.append))
    whole = bss.separate(mixture, RATE, 3)

    assert sdrs(whole.sources, images[:, 0]).min() > 15
    assert len(blocks) > 3 and sdrs(np.hstack(blocks), whole.sources).min() > 40
    assert whole.masks.shape == (3, *whole.stft.forward(mixture[0]).shape)
    assert sum(shares) == pytest.approx(1)


def test_talkers_are_not_joined_because_they_leak(room):
    assert bss.separate(room.mixture, RATE, 3, span=1, iterations=0).sources.any(axis=1).all()
