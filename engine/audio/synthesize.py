"""Makes the shipped sounds from noise and sine waves: `python -m defilade.engine.audio.synthesize`."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from defilade.engine.arrays import Floats
from defilade.engine.audio.clips import SHIPPED, Clip
from defilade.engine.files import write_atomically

RATE = 22050  # samples a second

Mode: TypeAlias = tuple[float, float]  # of a struck object: hertz, and seconds to fall to a third


def clock(seconds: float) -> Floats:
    return np.arange(round(seconds * RATE)) / RATE


def envelope(seconds: float, decay: float, attack: float = 0.0005) -> Floats:
    t = clock(seconds)
    return np.asarray(np.minimum(t / attack, 1) * np.exp(-t / decay))


def noise(seconds: float, low: float, high: float) -> Floats:
    """Between two frequencies, with a deviation of a third. It is shaped as a spectrum, and so it loops."""
    count = round(seconds * RATE)
    white = np.random.default_rng([count, round(low), round(high)]).normal(size=count)
    hertz = np.maximum(np.fft.rfftfreq(count, 1 / RATE), 1e-3)
    band = np.fft.irfft(
        np.fft.rfft(white) / np.hypot(1, (low / hertz) ** 3) / np.hypot(1, (hertz / high) ** 3), count
    )
    return np.asarray(band / band.std() / 3)


def puff(seconds: float, low: float, high: float, attack: float = 0.0005) -> Floats:
    return noise(seconds, low, high) * envelope(seconds, seconds / 5.5, attack)


def swish(seconds: float, low: float, high: float) -> Floats:
    return np.asarray(noise(seconds, low, high) * np.sin(np.pi * clock(seconds) / seconds) ** 2)


def glide(hertz: Floats) -> Floats:
    return np.sin(2 * np.pi * np.cumsum(hertz) / RATE)


def thump(seconds: float, start: float, end: float) -> Floats:
    return glide(end + (start - end) * np.exp(-8 * clock(seconds) / seconds)) * envelope(seconds, seconds / 5)


def ring(*modes: Mode) -> Floats:
    seconds = 5 * max(decay for _, decay in modes)
    waves = [np.sin(2 * np.pi * hertz * clock(seconds)) * envelope(seconds, decay) for hertz, decay in modes]
    return np.asarray(np.mean(waves, axis=0))


def beep(seconds: float, hertz: float) -> Floats:
    t = clock(seconds)
    tone = np.sin(2 * np.pi * hertz * t) + 0.2 * np.sin(4 * np.pi * hertz * t)
    return np.asarray(tone * np.minimum(np.minimum(t, seconds - t) / 0.006, 1))


def mix(*parts: Floats | tuple[float, Floats]) -> Floats:
    """A part may come with the second at which it starts."""
    placed = [(round(p[0] * RATE), p[1]) if isinstance(p, tuple) else (0, p) for p in parts]
    total = np.zeros(max(start + len(part) for start, part in placed))
    for start, part in placed:
        total[start : start + len(part)] += part
    return total


def click(hertz: float) -> Floats:
    return mix(
        puff(0.03, hertz, 8000), 0.7 * ring((hertz, 0.012), (hertz * 1.63, 0.009), (hertz * 2.4, 0.006))
    )


def scatter(seconds: float, parts: Sequence[Floats]) -> Floats:
    """At random times, thinning out and fading."""
    shares = np.random.default_rng(len(parts)).random(len(parts)) ** 2
    return mix(*((seconds * s, part * (1 - 0.85 * s)) for s, part in zip(shares, parts, strict=True)))


def gunshot(seconds: float, weight: float, brightness: float) -> Floats:
    """A crack, a blast and a thump, overdriven as a microphone is, and then the echo."""
    report = mix(
        1.4 * puff(0.03, 1800, 9000),
        2.0 * puff(0.11 * weight, 180, brightness),
        0.9 * thump(0.1 * weight, 210, 95 / weight**0.5),
    )
    return mix(np.tanh(1.6 * report), (0.015, 0.3 * puff(seconds, 110, brightness / 2.5, 0.03)))


def blast() -> Floats:
    roar = mix(1.5 * puff(0.08, 600, 8000), 2.5 * puff(0.6, 60, 1300), 1.3 * thump(0.7, 110, 36))
    debris = scatter(0.9, [puff(0.03, 900 + 70 * n, 5000) for n in range(24)])
    return mix(np.tanh(1.5 * roar), 1.1 * puff(1.7, 35, 260, 0.04), (0.25, 0.12 * debris))


def glass() -> Floats:
    pitches = np.random.default_rng(1).uniform(2200, 7000, 30)
    shards = scatter(0.5, [ring((hertz, 0.03), (hertz * 1.41, 0.02)) for hertz in pitches])
    return mix(1.5 * puff(0.15, 1500, 9000), 0.5 * thump(0.08, 400, 200), 0.5 * shards)


def creak(seconds: float) -> Floats:
    t = clock(seconds)
    hertz = 310 + 260 * t / seconds + 14 * np.sin(2 * np.pi * 17 * t)
    return np.asarray(sum(glide(hertz * n) / n for n in range(1, 7)) * np.sin(np.pi * t / seconds) ** 2)


def fire(seconds: float) -> Floats:
    flicker = 1 + 0.8 * noise(seconds, 2, 9)
    starts = np.random.default_rng(2).uniform(0, seconds - 0.02, 26)
    crackle = mix(
        *((start, puff(0.012, 1200 + 90 * n, 7000) * (0.4 + n % 4 / 3)) for n, start in enumerate(starts))
    )
    return mix(0.6 * noise(seconds, 60, 420) * flicker, 0.08 * noise(seconds, 900, 4000), crackle)


def hum(seconds: float) -> Floats:
    tones = (np.sin(2 * np.pi * 100 * n * clock(seconds) + n * n) / n**1.3 for n in range(1, 7))
    return np.asarray(sum(tones) + 0.3 * noise(seconds, 150, 900))


def alarm() -> Floats:
    hertz = 750 - 170 * np.cos(2 * np.pi * clock(1))  # a whole number of cycles, so that it loops
    return glide(hertz) + glide(3 * hertz) / 4


def sounds() -> dict[str, tuple[float, Floats]]:
    """Each one's peak, which sets how loud it is among the others, and its wave."""
    knock = mix(thump(0.2, 150, 70), puff(0.12, 120, 1100))
    return {
        "shot": (0.8, gunshot(0.55, 1.2, 3200)),
        "shot_pistol": (0.7, gunshot(0.35, 0.7, 4200)),
        "shot_smg": (0.65, gunshot(0.3, 0.6, 3600)),
        "shot_shotgun": (0.9, gunshot(0.7, 2.4, 2200)),
        "shot_marksman": (0.9, gunshot(0.85, 1.8, 4000)),
        "shot_scoped_rifle": (0.95, gunshot(1.0, 2.8, 3600)),
        "reload": (
            0.4,
            mix(
                click(1500),
                (0.05, 0.3 * swish(0.16, 900, 3500)),
                (0.5, click(900)),
                (0.5, 0.6 * thump(0.07, 260, 140)),
                (0.8, 0.8 * click(1900)),
                (0.92, click(1250)),
            ),
        ),
        "draw": (0.25, mix(0.4 * swish(0.2, 500, 2600), (0.17, click(1700)))),
        "hit": (0.6, mix(thump(0.18, 170, 60), 0.9 * puff(0.1, 200, 1600))),
        "step": (
            0.5,
            mix(0.4 * thump(0.08, 190, 90), puff(0.09, 200, 1900), (0.05, 0.35 * puff(0.1, 700, 4200, 0.01))),
        ),
        "ladder": (0.45, mix(puff(0.05, 300, 2500), 0.8 * ring((420, 0.05), (1130, 0.035), (2210, 0.02)))),
        "door_open": (0.5, mix(click(1000), (0.07, 0.7 * click(750)), (0.1, 0.12 * creak(0.42)))),
        "door_shut": (0.65, mix(0.12 * swish(0.45, 120, 700), (0.44, knock), (0.46, 0.6 * click(850)))),
        "door_locked": (
            0.45,
            mix(*((0.085 * n, mix(click(620 + 90 * (n % 2)), 0.3 * knock)) for n in range(3))),
        ),
        "glass": (0.7, glass()),
        "throw": (0.3, mix(0.7 * ring((3100, 0.03), (4700, 0.02)), (0.06, swish(0.25, 350, 1500)))),
        "bounce": (0.55, mix(puff(0.03, 400, 4000), ring((880, 0.03), (2350, 0.025), (3900, 0.015)))),
        "blast": (0.98, blast()),
        "flash": (0.9, mix(gunshot(0.6, 0.9, 7000), 0.07 * ring((3700, 0.22)))),
        "smoke": (0.55, mix(thump(0.1, 320, 130), noise(1.6, 2200, 6500) * envelope(1.6, 0.5, 0.06))),
        "ignite": (0.7, mix(0.45 * glass(), 2 * puff(0.9, 70, 800, 0.12))),
        "fire": (0.5, fire(1.6)),
        "bomb_beep": (0.3, beep(0.09, 2100)),
        "bomb_plant": (
            0.3,
            mix(*((0.16 * n, beep(0.07, hz)) for n, hz in enumerate((1200, 1500, 1340, 1200, 1800)))),
        ),
        "bomb_defuse": (0.5, mix(*((0.075 * n, click(2300 - 120 * n)) for n in range(4)))),
        "bomb_defused": (0.3, mix(beep(0.12, 1570), (0.14, beep(0.12, 1180)), (0.28, beep(0.25, 785)))),
        "alarm": (0.4, alarm()),
        "chime": (0.45, mix(ring((880, 0.12), (1760, 0.07)), (0.13, ring((1320, 0.14), (2640, 0.07))))),
        "hum": (0.3, hum(1.0)),
    }


def clips() -> dict[str, Clip]:
    made = {}
    for name, (peak, wave) in sounds().items():
        if name not in ("fire", "alarm", "hum"):  # these loop; the rest must end in silence
            wave = wave[: (np.abs(wave) > 0.008 * np.abs(wave).max()).nonzero()[0][-1]]
            wave = wave * np.minimum(np.arange(len(wave))[::-1] / (0.1 * len(wave)), 1)
        made[name] = Clip((wave * peak / np.abs(wave).max()).astype(np.float32), RATE)
    return made


if __name__ == "__main__":
    for name, clip in clips().items():
        write_atomically(SHIPPED / f"{name}.wav", clip.as_wav())
