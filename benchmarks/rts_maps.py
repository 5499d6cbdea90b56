"""Random 64x32 maps of the paper's three kinds, for testing players on maps that no demonstration used."""

import numpy as np
from scipy import ndimage

WIDTH, HEIGHT = 64, 32
HALF = WIDTH // 2


def random_map(kind: str, seed: int) -> str:
    """Return the text of a map of "islands", a "wall" of trees or a "maze". One half mirrors or turns the other."""
    rng = np.random.default_rng(seed)
    half = np.full((HEIGHT, HALF), ".")
    x, y = int(rng.integers(8, 11)), int(rng.integers(7, 20))  # of the town hall
    deposits = [(x - 6, y + int(rng.integers(-2, 3)), {"islands": 50_000, "wall": 100_000, "maze": 5_000}[kind])]
    {"islands": _islands, "wall": _wall, "maze": _maze}[kind](half, rng)
    half[y - 4 : y + 9, 1 : x + 10] = "."
    if kind == "maze":
        deposits.append((HALF - 4, int(rng.choice([7, 22])), 100_000))
        half[deposits[1][1] - 2 : deposits[1][1] + 5, HALF - 6 :] = "."
    turned = kind == "wall"
    rows = np.hstack([half, half[::-1, ::-1] if turned else half[:, ::-1]])

    def place(side: int, left: int, top: int, size: int) -> str:
        return f"{WIDTH - left - size} {HEIGHT - top - size if turned else top}" if side else f"{left} {top}"

    lines = []
    for side in (0, 1):
        lines += [f"[player {side + 1}]", f"stock = 2000 gold, {1000 if kind == 'maze' else 1500} wood"]
        lines += [] if kind == "islands" else [f"town hall = {place(side, x, y, 4)}"]
        lines += [f"peasant = {place(side, x + 1, y + 5, 1)}", ""]
    mines = ", ".join(f"{place(side, left, top, 3)} {holds}" for side in (0, 1) for left, top, holds in deposits)
    return "\n".join([*lines, "[deposits]", f"gold mine = {mines}", "", "[terrain]", *map("".join, rows), ""])


def _noise(rng: np.random.Generator) -> np.ndarray:
    smooth = ndimage.gaussian_filter(rng.normal(size=(HEIGHT, HALF)), 2)
    return smooth / smooth.std()


def _inland(shore: int) -> np.ndarray:
    """Return each cell's distance from the edge of the map or from a shore on the right."""
    y, x = np.mgrid[:HEIGHT, :HALF]
    return np.minimum.reduce([x + 2, y, HEIGHT - 1 - y, shore - x])


def _islands(half: np.ndarray, rng: np.random.Generator) -> None:
    inland = _inland(int(rng.integers(24, 27))) + 0.8 * _noise(rng)
    half[inland < 4] = "T"
    half[inland < 0.5] = "~"
    bridges = [int(rng.integers(7, 13)), int(rng.integers(18, 24))]
    for row in bridges[: int(rng.integers(1, 3))]:
        half[row : row + 2, 16:] = "."


def _wall(half: np.ndarray, rng: np.random.Generator) -> None:
    half[_inland(HALF + 9) + _noise(rng) < 2] = "T"
    half[:, HALF - int(rng.integers(2, 4)) :] = "T"
    half[:, 19:][_noise(rng)[:, 19:] > 1.6] = "T"


def _maze(half: np.ndarray, rng: np.random.Generator) -> None:
    half[_inland(HALF + 9) < 2] = "T"
    half[:, 20:22] = half[:, 24:26] = half[:, 0] = half[15:17, 29:] = "T"
    for column, first, last in ((20, 3, 10), (20, 22, 27), (24, 12, 18)):
        gap = int(rng.integers(first, last))
        half[gap : gap + 3, column : column + 2] = "."
