"""What is measured."""

from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Size:
    sources: int = 4
    microphones: int = 3
    sample_rate: int = 8000
    seconds: int = 6
    draw: int = 0
    in_turns: bool = False

    def __str__(self) -> str:
        return (
            f"{self.sources} talkers, {self.microphones} mics,"
            f" {self.sample_rate // 1000} kHz, {self.seconds} s" + ", in turns" * self.in_turns
        )


@dataclass(frozen=True)
class Case:
    section: str
    kind: str  # method, aligner, metric, kernel or command
    name: str
    size: Size | None = None
    one_thread: bool = False
    arguments: str = ""
    repeatable: bool = True


PEER = "ssspy CACGMM"
PAPER = Size()
MEETING = Size(3, 4, 16000, 8)
STEREO = Size(3, 2, 16000, 10)
BLIND = ["fullrank", "sawada2007", "duet"]
PEERS = [PEER, "pyroomacoustics FastMNMF2"]
DETERMINED = ["fdica", "ica", "mvdr", "delay_and_sum", "auxiva", "ilrma", "fastmnmf2"]
ALIGNERS = ["tdoa", "murata", "envelope", "posterior", "regional", "guided", "optimal"]
METRICS = ["bss_eval_images", "si_sdr", "sir_improvement", "disjointness"]
SCALES = [
    *(replace(MEETING, seconds=seconds) for seconds in (6, 60, 600)),
    replace(MEETING, sample_rate=48000, seconds=6),
    *(replace(MEETING, sources=count, seconds=6, sample_rate=8000) for count in (2, 8)),
    *(replace(MEETING, microphones=count, seconds=6, sample_rate=8000) for count in (2, 16)),
]
CONVERSATION = Size(4, 4, 16000, 600, in_turns=True)
SHORT_CONVERSATION = replace(CONVERSATION, seconds=60)


def cases() -> list[Case]:
    found = [
        Case("paper", "method", name, replace(PAPER, draw=draw), one_thread)
        for name in [*BLIND, *PEERS]
        for draw, one_thread in [(0, True), (0, False), (1, False), (2, False)]
    ]
    found += [Case("meeting", "method", name, MEETING) for name in [*BLIND, *DETERMINED, PEER]]
    found += [Case("avx2", "method", name, PAPER) for name in [*BLIND[:2], PEER]]
    found += [Case("scale", "method", name, size) for size in SCALES for name in BLIND[:2]]
    for kind, names in ("aligner", ALIGNERS), ("metric", METRICS):
        found += [Case("parts", kind, name, size) for size in (PAPER, Size(8, 8)) for name in names]
    found += [Case("kernels", "kernel", n, PAPER, True) for n in ("peak", "classify", "multiframe")]
    return found + commands()


def commands() -> list[Case]:
    """In order: some work on what an earlier one wrote. SCENE is the folder of the size's files."""

    def case(name: str, arguments: str, size: Size | None = None, **more: bool) -> Case:
        return Case("commands", "command", name, size, arguments=arguments, **more)

    separate = "separate SCENE/mix.wav -n 3 -o out --force"
    four = separate.replace("-n 3", "-n 4")
    once: dict[str, Any] = {"repeatable": False}
    cells = "sweep room.rt60=0.2 room.distance=1.2 combinations={0} output=cells{0}"
    return [
        case("`bss --help`", "--help"),
        case("`bss separate`, first run (compiles)", separate, STEREO, **once),
        case("`bss separate`", separate, STEREO),
        case("`bss evaluate`", "evaluate -r SCENE -e out", STEREO),
        case("`bss separate --method sawada2007`", f"{separate} --method sawada2007", STEREO),
        case("`bss separate`", four, Size(4, 4, 48000, 10), **once),
        case("`bss separate`", four, SHORT_CONVERSATION, **once),
        case("`bss separate`", four, CONVERSATION, **once),
        case("`bss separate`, counting", four.replace(" -n 4", ""), CONVERSATION, **once),
        case("`bss sync`", "sync SCENE/mix.wav -o synced.wav", CONVERSATION, **once),
        case("`bss sweep`, 32 cells (compiles)", cells.format(8) + "-first", **once),
        case("`bss sweep`, 32 cells", cells.format(8), **once),
        case("`bss sweep`, the paper's 384 cells", "sweep output=paper", **once),
        case(
            "the same with one more aligner",
            "sweep output=paper aligner=tdoa,envelope,posterior,optimal,mine.py:align",
            **once,
        ),
        case("`bss figures`", "figures paper", **once),
        case("`bss report`", "report paper -o report.html", **once),
    ]
