"""Speech, rooms and scenes."""

import numpy as np
import pyroomacoustics
import pytest
import sofar
import soundfile
from bss.experiments.scenes import Recipe, combination_count
from bss.experiments.scenes.room import reverberation_time
from bss.experiments.support.memory import forget
from bss.experiments.sweep.grid import Grid
from bss.experiments.sweep.study import Study
from scipy.signal import coherence, fftconvolve

from bss.cli.overrides import parse


def recipe(*overrides, combination=0):
    return Recipe(settings(*overrides) | {"combination": combination})


def settings(*overrides):
    forget()
    return Grid(Study(parse(["duration=1", *overrides]))).points()[0].settings


def write(path, signal, rate=8000):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, np.transpose(signal), rate, "FLOAT" if path.suffix == ".wav" else None)


def tone(hertz, seconds, rate):
    return 0.3 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


def pitch(signal, rate=8000):
    return np.abs(np.fft.rfft(signal)).argmax() * rate / len(signal)


def test_reverberation_time_of_an_exponential_decay():
    times = np.arange(8000) / 8000
    noise = np.random.default_rng(0).choice([-1.0, 1.0], (2, 3, 8000))
    assert reverberation_time(noise * 10 ** (-3 * times / 0.4), 8000) == pytest.approx(
        0.4, rel=0.01
    )


@pytest.mark.parametrize("rt60, distance", [(0.13, 0.6), (0.2, 1.2), (0.45, 1.2)])
def test_rooms_are_calibrated_by_an_independent_measure(rt60, distance):
    responses = recipe(f"room.rt60={rt60}", f"room.distance={distance}").room.responses(None)
    measure = pyroomacoustics.experimental.measure_rt60
    times = [measure(h.astype(float), 8000, decay_db=30) for row in responses for h in row]
    assert np.mean(times) == pytest.approx(rt60, rel=0.03)


def test_a_calibrated_room_is_an_ordinary_simulation_at_one_absorption():
    room = recipe("room.rt60=0.13").room
    ours = room.responses(None)[0, 0]

    def simulate(absorption):
        material = pyroomacoustics.Material(absorption)
        box = pyroomacoustics.ShoeBox(room.size, 8000, materials=material, max_order=25)
        box.add_source(room.talkers[0]).add_microphone(room.microphones[0]).compute_rir()
        return box.rir[0][0][:1000]

    errors = [np.linalg.norm(simulate(a) - ours[:1000]) for a in np.arange(0.4, 0.7, 0.005)]
    assert min(errors) < 0.01 * np.linalg.norm(ours)


@pytest.mark.parametrize("shape, count", [("circle", 3), ("circle", 7), ("line", 4), ("circle", 2)])
def test_geometry(shape, count):
    room = recipe(f"array.shape={shape}", f"array.microphones={count}", "talkers.count=5").room
    assert np.allclose(np.linalg.norm(np.diff(room.microphones, axis=0), axis=1), 0.04)
    assert np.allclose(np.linalg.norm(room.talkers - room.microphones.mean(axis=0), axis=1), 0.6)
    assert len(set(room.directions)) == 5


def test_images_are_convolutions_and_sum_to_the_mixture():
    made = recipe()
    scene, dry = made.build(), made.speech[2].read(8000, 8000)
    expected = fftconvolve(dry, made.room.responses(None)[2, 1])[:8000]
    gain = scene.images[2, 1].std() / expected.std()
    assert np.allclose(scene.images[2, 1], gain * expected, atol=1e-5)
    assert np.allclose(scene.images.sum(axis=0), scene.mixture, atol=1e-6)


def test_noise_has_the_snr_asked_for():
    scene = recipe("room=anechoic", "noise.snr=12").build()
    clean = scene.images.sum(axis=0)
    assert 10 * np.log10(clean.var() / (scene.mixture - clean).var()) == pytest.approx(12, abs=0.2)


def test_attenuations_and_fractional_delays():
    given = ["room=anechoic", "talkers.count=2", "room.attenuations=[2,0.5]"]
    responses = recipe(*given, "room.delays=[1.3,-4]").room.responses(None)
    spectra, omega = np.fft.rfft(responses, 4096)[..., :1900], 2 * np.pi * np.arange(1900) / 4096
    expected = [2 * np.exp(-1.3j * omega), 0.5 * np.exp(4j * omega)]
    assert np.allclose(spectra[:, 1] / spectra[:, 0], expected, atol=1e-3)


def test_a_plane_wave_reaches_the_nearer_microphone_first():
    given = ["room=anechoic", "array.microphones=2", "array.spacing=0.343", "talkers.count=2"]
    images = recipe(*given, "talkers.angles=[0,90]").build().images
    assert np.allclose(images[0, 1, :-8], images[0, 0, 8:], atol=1e-5)
    assert np.allclose(images[1, 1], images[1, 0], atol=1e-5)


def test_instantaneous_gains():
    given = ["room=instantaneous", "talkers.count=2", "room.gains=[[1,2],[-3,1]]"]
    images = recipe(*given).build().images
    assert np.allclose(images[:, 1], images[:, 0] * [[-3], [0.5]], atol=1e-5)


@pytest.mark.parametrize(
    "layout",
    [
        "{talker}.wav",
        "{talker}/take {take}.flac",
        "dev-clean/{talker}/7/{talker}-7-000{take}.flac",
        "{talker}-7-000{take}.WAV",
        "p{talker}_00{take}.wav",
    ],
)
def test_any_corpus_gives_different_talkers(tmp_path, layout):
    takes = 3 if "take" in layout else 1
    for talker, rate in {200: 8000, 300: 16000, 400: 44100, 500: 22050, 600: 48000}.items():
        for take in range(takes):
            signal = tone(talker, 1.2 / takes, rate)
            stereo = [0 * signal, signal] if talker == 300 else signal
            write(tmp_path / layout.format(talker=talker, take=take), stereo, rate)
    (tmp_path / "README.txt").write_text("not audio")
    (tmp_path / "._200.wav").write_text("nor this")
    base, sets = settings(f"corpus.path={tmp_path}"), set()
    for combination in range(5):
        speech = Recipe(base | {"combination": combination}).speech
        pitches = [round(pitch(part.read(8000, 8000)), -1) for part in speech]
        assert pitches == [int(part.talker.lstrip("p")) for part in speech]
        sets.add(frozenset(pitches))
    assert len(sets) == 5 and all(len(talkers) == 4 for talkers in sets)


def test_a_corpus_that_cannot_work_says_why(tmp_path):
    for talker in range(4):
        write(tmp_path / f"{talker}.wav", tone(200, 1.5 if talker else 0.5, 8000))
    with pytest.raises(ValueError, match=r"has 3 \(of 4 talkers\)"):
        recipe(f"corpus.path={tmp_path}")
    (tmp_path / "0.wav").write_text("text")
    with pytest.raises(ValueError, match=r"cannot read .*0\.wav as audio"):
        recipe(f"corpus.path={tmp_path}")


def test_measured_responses_keep_their_order_and_channels(tmp_path):
    for position in range(1, 12):
        response = np.zeros((3, 100 + position))
        response[range(3), [0, 50, position]] = 0.5
        write(tmp_path / f"source_{position}.wav", response)
    given = ["room=measured", f"room.path={tmp_path}", "talkers.count=2", "room.channels=[0,2]"]
    images = recipe(*given, "room.positions=[1,9]").build().images
    for image, delay in zip(images, [2, 10], strict=True):
        assert np.allclose(image[1, delay:], image[0, :-delay], atol=1e-5)
    with pytest.raises(ValueError, match="has no setting"):
        recipe(*given, "array.microphones=3")


def test_sofa_files_give_the_nearest_direction_with_its_delay(tmp_path):
    sofa = sofar.Sofa("SimpleFreeFieldHRIR")
    sofa.Data_IR = np.zeros((3, 2, 16))
    sofa.Data_IR[:, :, 0] = [[1, 2], [1, 3], [1, 4]]
    sofa.Data_Delay = [[0, 5]]
    sofa.Data_SamplingRate = 8000
    sofa.SourcePosition = [[0, 0, 1], [90, 0, 1], [270, 0, 1]]
    sofar.write_sofa(str(tmp_path / "head.sofa"), sofa)
    given = ["room=sofa", f"room.path={tmp_path}/head.sofa", "talkers.count=2"]
    images = recipe(*given, "talkers.angles=[-80,10]").build().images
    assert np.allclose(images[:, 1, 5:], images[:, 0, :-5] * [[4], [2]], atol=1e-5)
    with pytest.raises(ValueError, match="fall on one measurement"):
        recipe(*given, "talkers.angles=[0,10]")


def test_recordings_are_used_as_they_are(tmp_path):
    images = np.random.default_rng(0).uniform(-0.1, 0.1, (3, 2, 16000))
    mixture = images.sum(axis=0) + 0.01
    for name in "ab":
        write(tmp_path / name / "mix.wav", mixture, 16000)
        for number, image in enumerate(images, 1):
            write(tmp_path / name / f"image_{number}.wav", image, 16000)
    given = ["room=recorded", f"room.path={tmp_path}"]
    assert combination_count(settings(*given)) == 2
    scene, peak = recipe(*given, combination=1).build(), np.abs(mixture).max()
    assert scene.facts == {"talkers": "b", "recording": "b"}
    assert np.allclose(scene.mixture * peak, mixture, atol=1e-6)
    assert np.allclose(scene.images * peak, images, atol=1e-6)


def noise_of(scene):
    return scene.mixture - scene.images.sum(axis=0)


@pytest.mark.parametrize("kind", ["diffuse", "babble", "point"])
def test_noise_has_its_level_and_its_coherence(kind):
    given = [f"noise.kind={kind}", "noise.snr=7", "duration=9", "array.spacing=0.2", "room.rt60=0"]
    scene = recipe(*given).build()
    noise = noise_of(scene)
    assert 10 * np.log10(scene.images.sum(axis=0).var() / noise.var()) == pytest.approx(7, abs=0.01)
    hertz, found = coherence(*noise[:2], 8000, nperseg=256)
    expected = 1 if kind == "point" else np.sinc(2 * hertz * 0.2 / 343) ** 2
    assert np.abs(found - expected)[5:-20].mean() < 0.04


def test_babble_holds_none_of_the_talkers():
    made = recipe("noise.kind=babble", "noise.snr=0")
    assert len(set(made.files)) == 9 and len({part.pieces[0][0] for part in made.speech}) == 4


def test_levels_distances_and_any_array():
    array = [[0, 0, 0], [0.1, 0, 0], [0, 0.05, 0.2]]
    given = ["talkers.count=2", "room.rt60=0", "room.distance=[0.5,1]", f"array.positions={array}"]
    scene = recipe(*given, "talkers.levels=[0,-10]").build()
    assert np.allclose(scene.microphones - scene.microphones[0], array)
    assert 20 * np.log10(np.divide(*scene.references.std(axis=1))) == pytest.approx(16, abs=0.5)


def test_random_rooms_differ_by_combination_and_not_by_condition():
    given = [
        f"{key}=random" for key in ("talkers.angles", "room.size", "room.centre", "room.distance")
    ]
    rooms = [recipe(*given, "room.rt60=interval(0.2,0.3)", combination=k).room for k in range(30)]
    assert len({room.rt60 for room in rooms}) == len({tuple(room.size) for room in rooms}) == 30
    for room in rooms:
        gaps = np.diff(np.sort(room.directions), append=room.directions.min() + 360)
        assert gaps.min() >= 20 and 0.2 <= room.rt60 <= 0.3
        assert (room.talkers > 0.19).all() and (room.talkers < room.size - 0.19).all()
    assert np.array_equal(
        recipe(*given, "room.rt60=0.4", combination=3).room.talkers, rooms[3].talkers
    )


@pytest.mark.parametrize("count, overlap", [(2, 0), (3, 0.2), (5, 0.5)])
def test_turns_overlap_as_asked(count, overlap):
    given = [f"talkers.count={count}", f"talkers.overlap={overlap}", "duration=25", "room=anechoic"]
    talking = (recipe(*given).build().speech != 0).sum(axis=0)
    assert (talking == 2).mean() == pytest.approx(overlap, abs=0.005)
    assert talking.max() <= 2 and (talking == 0).mean() < 0.005


@pytest.mark.parametrize("motion, span", [("walk=[1,0]", 1 / 0.6), ("sway=[0.2,0]", None)])
def test_a_moving_talkers_delay_follows_the_path(motion, span):
    given = ["talkers.count=2", "talkers.angles=[90,200]", "array.microphones=2", "room.rt60=0"]
    made = recipe(*given, f"talkers.{motion}", "array.spacing=0.1", "duration=6")
    images = made.room.images(np.random.default_rng(0).standard_normal((2, 48000)), None)
    spectra = np.fft.rfft(images.reshape(2, 2, 60, 800) * np.hanning(800))[..., 20:100]
    slopes = np.angle(spectra[:, 0] * spectra[:, 1].conj()) / (2 * np.pi * 10 * np.arange(20, 100))
    walker, still = np.median(slopes, axis=-1) * 343 / 0.1  # the cosines of their azimuths
    assert np.ptp(still) < 0.02 < np.ptp(walker)
    if span:
        assert np.allclose(walker, np.sin(span * np.linspace(-0.49, 0.49, 60)), atol=0.03)
