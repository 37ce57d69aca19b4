"""SOFA geometry by AES69, on files that sofar writes and verifies."""

import numpy as np
import pytest
import sofar
from test_scenes import recipe

AZIMUTHS = np.array([0.0, 90, 180, 270])
LISTENER = np.array([3.0, 3, 1])
AROUND = np.stack([np.cos(np.radians(AZIMUTHS)), np.sin(np.radians(AZIMUTHS)), 0 * AZIMUTHS], 1)


def spherical(points):
    x, y, z = np.atleast_2d(points).T
    angles = np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))])
    return np.column_stack([*angles, np.sqrt(x**2 + y**2 + z**2)])


def in_spherical(name, points):
    units = "degree, degree, metre"
    return {name: spherical(points), f"{name}_Type": "spherical", f"{name}_Units": units}


@pytest.fixture
def responses(tmp_path):
    """Measurement k is marked by a gain of k + 1 in the second channel."""

    def load(angles, convention="SingleRoomSRIR", **entries):
        sofa = sofar.Sofa(convention)
        sofa.Data_IR = np.zeros((4, 2, 16))
        sofa.Data_IR[:, :, 0] = np.column_stack([np.ones(4), np.arange(1, 5)])
        sofa.Data_Delay, sofa.Data_SamplingRate = np.zeros((1, 2)), 8000
        sofa.ListenerPosition = np.tile(LISTENER, (4, 1))
        sofa.SourcePosition = LISTENER + AROUND
        sofa.ReceiverPosition = np.zeros((2, 3, 1))
        for name in ("View", "Up", "View_Type", "View_Units", "Descriptions"):
            for thing in ("Receiver", "Emitter"):
                sofa.delete(thing + name)
        sofa.delete("MeasurementDate")
        for name, value in entries.items():
            setattr(sofa, name, value)
        sofar.write_sofa(str(tmp_path / "room.sofa"), sofa)  # which verifies it
        given = ["room=sofa", f"room.path={tmp_path}/room.sofa", "talkers.count=2"]
        return recipe(*given, f"talkers.angles={angles}").room.responses(None)

    return load


def marks(responses):
    return np.rint(responses[:, 1].sum(axis=-1) - 1).tolist()


@pytest.mark.parametrize(
    "entries, expected",
    [
        ({}, [0, 1]),
        (in_spherical("SourcePosition", LISTENER + AROUND), [0, 1]),
        (in_spherical("ListenerPosition", np.tile(LISTENER, (4, 1))), [0, 1]),
        ({"ListenerView": [0, 1, 0]}, [1, 2]),
        (in_spherical("ListenerView", [-1, 0, 0]) | {"ListenerUp": [0, 90, 1]}, [2, 3]),
        ({"ListenerUp": [0, 0, -1]}, [0, 3]),
        ({"SourcePosition": np.tile(LISTENER + AROUND[0], (4, 1)), "ListenerView": AROUND}, [0, 3]),
    ],
)
def test_azimuths_are_those_that_the_listener_sees(responses, entries, expected):
    assert marks(responses("[0,90]", **entries)) == expected


def test_one_source_heard_from_four_places_is_not_four_talkers(responses):
    walk = {"ListenerPosition": LISTENER + AROUND, "SourcePosition": np.tile(LISTENER, (4, 1))}
    with pytest.raises(ValueError, match="from one listener position"):
        responses("null", **walk)


def test_each_emitter_of_a_mimo_file_is_a_talker(responses):
    taps = np.zeros((1, 2, 16, 4))
    taps[0, :, 0] = [np.ones(4), np.arange(1, 5)]
    entries = {"Data_IR": taps, "Data_Delay": np.zeros((1, 2, 1)), "ListenerPosition": [LISTENER]}
    entries |= {"SourcePosition": [LISTENER], "SourceView": [0, 1, 0]}
    entries |= in_spherical("EmitterPosition", AROUND)
    entries["EmitterPosition"] = entries["EmitterPosition"][..., None]
    assert marks(responses("[0,90]", "SingleRoomMIMOSRIR", **entries)) == [3, 0]


def test_a_fractional_delay_is_kept(responses):
    spectra = np.fft.rfft(responses("[0,90]", Data_Delay=[[0, 0.4]])[0], 4096)[:, :1900]
    omega = 2 * np.pi * np.arange(1900) / 4096
    assert np.allclose(spectra[1] / spectra[0], np.exp(-0.4j * omega), atol=1e-3)


@pytest.mark.filterwarnings("ignore:Detected preliminary")
@pytest.mark.parametrize("n_emitters", [1, 4])
def test_the_old_type_fire_has_its_emitters_before_its_taps(n_emitters, tmp_path):
    count = 4 // n_emitters
    sofa = sofar.Sofa("MultiSpeakerBRIR", version="0.3")
    sofa.Data_IR = np.zeros((count, 2, n_emitters, 256))
    sofa.Data_IR[:, 0, :, 5] = 1
    sofa.Data_IR[:, 1, :, 9] = np.arange(1, 5).reshape(count, n_emitters)
    sofa.Data_Delay, sofa.Data_SamplingRate = np.zeros((1, 2, n_emitters)), 8000
    sofa.SourcePosition_Type, sofa.SourcePosition_Units = "cartesian", "metre"
    sofa.SourcePosition = np.zeros((count, 3))
    sofa.EmitterPosition = AROUND.reshape(count, n_emitters, 3).transpose(1, 2, 0)
    for name in "EmitterView", "EmitterUp", "EmitterView_Type", "EmitterView_Units":
        sofa.delete(name)
    sofa.verify(issue_handling="return", mode="read")
    sofar.io._write_sofa(str(tmp_path / "room.sofa"), sofa, verify=False)  # it is deprecated
    given = ["room=sofa", f"room.path={tmp_path}/room.sofa", "talkers.count=2"]
    responses = recipe(*given, "talkers.angles=[270,90]").room.responses(None)
    assert marks(responses) == [3, 1] and responses.argmax(axis=-1).tolist() == [[5, 9]] * 2
