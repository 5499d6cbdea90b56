"""An episode as an animated GIF."""

import io
from collections.abc import Iterable

from PIL import Image, ImageDraw

from goalwright.display.colours import BACKGROUND, ground_colours
from reasoner.board import Board, Mark

_LONGEST_SIDE = 640
_CAPTION_HEIGHT = 18
_MILLISECONDS_A_FRAME = 80


def animation(boards: Iterable[Board]) -> bytes:
    frames = map(picture, boards)
    file = io.BytesIO()
    next(frames).save(file, "GIF", save_all=True, append_images=frames, duration=_MILLISECONDS_A_FRAME, loop=0)
    return file.getvalue()


def picture(board: Board) -> Image.Image:
    cell = min(max(_LONGEST_SIDE // max(board.width, board.height), 2), 40)
    width, height = board.width * cell, board.height * cell
    pixels = bytes.fromhex("".join(colour[1:] for colour in ground_colours(board)))
    ground = Image.frombytes("RGB", (board.width, board.height), pixels)
    image = Image.new("RGB", (width, height + _CAPTION_HEIGHT), BACKGROUND)
    image.paste(ground.resize((width, height), Image.Resampling.NEAREST))
    pen = ImageDraw.Draw(image)
    pen.fontmode = "1"  # no smoothing: few colours keep the palette exact and the file small
    for mark in board.marks:
        _draw(pen, board, mark, cell)
    pen.rectangle((0, height, width, image.height), BACKGROUND)
    pen.text((4, height + 3), "   ".join(f"{name} {value:g}" for name, value in board.gauges), "#e8ecf2")
    return image.quantize(method=Image.Quantize.FASTOCTREE)


def _draw(pen: ImageDraw.ImageDraw, board: Board, mark: Mark, cell: int) -> None:
    look = board.looks[mark.look]
    left, top = mark.x * cell, mark.y * cell
    right, bottom = left + max(mark.width * cell - 1, 1), top + max(mark.height * cell - 1, 1)
    x, y = (left + right) / 2, (top + bottom) / 2
    match look.shape:
        case "square":
            pen.rectangle((left, top, right, bottom), look.colour, BACKGROUND)
        case "circle":
            pen.ellipse((left, top, right, bottom), look.colour, BACKGROUND)
        case "diamond":
            pen.polygon([(x, top), (right, y), (x, bottom), (left, y)], look.colour, BACKGROUND)
        case "triangle":
            pen.polygon([(x, top), (right, bottom), (left, bottom)], look.colour, BACKGROUND)
    if mark.label and cell >= 12:
        pen.text((x, y), mark.label, BACKGROUND, anchor="mm")
