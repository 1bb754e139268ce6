"""A figure with a slider that needs no kernel: every position is drawn beforehand."""

import html
from collections.abc import Callable, Iterable
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.text import Text

from mvlib.plots import fragments

_MAX_POSITIONS = 60
# An attribute, unlike a script, needs no unique id and survives being shown twice.
_ON_INPUT = (
    "const figure=this.closest('figure');"
    "for(const part of figure.querySelectorAll('[data-position]'))"
    "part.hidden=part.dataset.position!==this.value;"
    "this.setAttribute('aria-valuetext',"
    "figure.querySelector('.mv-reading:not([hidden])').textContent)"
)


class _Frame(Artist):
    """What one position adds to a figure. It is hidden, except while it is drawn over the rest."""

    zorder = 100

    def __init__(self, artists: list[Artist], titles: dict[Text, str], reading: str) -> None:
        super().__init__()
        self.artists, self.titles, self.reading = artists, titles, reading

    def draw(self, renderer: Any) -> None:
        for title, text in self.titles.items():
            title.set_text(text)
            title.draw(renderer)
            title.set_text("")
        for artist in self.artists:
            artist.set_visible(True)
            artist.draw(renderer)
            artist.set_visible(False)


def slider(
    figure: Figure,
    draw: Callable[[Any], str | None],
    values: Iterable[Any],
    *,
    label: str,
    caption: str,
    alt: str,
    start: int = 0,
) -> None:
    """Show a figure with a slider, and close it.

    What `figure` already holds is drawn once. Only what `draw` adds is drawn for each position.

    Parameters
    ----------
    figure : matplotlib.figure.Figure
        The axes, their labels and whatever does not move.
    draw : callable
        ``draw(value)`` adds the moving parts to the axes, with explicit colours, and may set
        their legends and titles. It must not clear the axes or change what they already hold.
        It may return a line of plain text, which is shown under the slider and read aloud.
    values : iterable
        The slider's 1 to 60 positions. The axes' limits are the same for all. With only one
        there is nothing to move, and the figure is shown without a slider.
    label : str
        What the slider sets, in plain text.
    caption, alt : str
        As for `show`.
    start : int
        The index in `values` of the position that is shown first. The printed book shows this
        one between the first and the last.
    """
    fragments.require_text(label=label, caption=caption, alt=alt)
    positions = list(values)
    if not 1 <= len(positions) <= _MAX_POSITIONS:
        raise ValueError(f"values must hold 1 to {_MAX_POSITIONS} entries, got {len(positions)}.")
    if not 0 <= start < len(positions):
        raise ValueError(f"start must be an index from 0 to {len(positions) - 1}, got {start!r}.")
    try:
        frames = [_record_frame(figure, draw, value, label) for value in positions]
    finally:
        plt.close(figure)

    pictures, readings = [], []
    for index, picture in enumerate(_frame_images(figure, frames, alt)):
        state = f'data-position="{index}"' + ("" if index == start else " hidden")
        pictures.append(f"<div {state}>{picture}</div>")
        reading = html.escape(frames[index].reading)
        readings.append(f'<div class="mv-reading" {state}>{reading}</div>')
    control = (
        '<label style="display:flex;gap:1em;align-items:center;max-width:620px">'
        f'{html.escape(label)}<input type="range" min="0" max="{len(frames) - 1}" value="{start}" '
        f'autocomplete="off" aria-valuetext="{html.escape(frames[start].reading)}" '
        'data-lm-suppress-shortcuts="true" '  # Otherwise JupyterLab takes the arrow keys.
        f'style="flex:1;min-width:8em;height:2em" oninput="{_ON_INPUT}"></label>'
    )
    control, kind = (control, "mv-figure mv-slider") if len(frames) > 1 else ("", "mv-figure")
    last = len(frames) - 1
    on_paper = sorted({0, start if 0 < start < last else last // 2, last})
    fragments.publish(
        fragments.captioned("".join(pictures), caption, kind, control + "".join(readings)),
        f"Figure: {caption}",
        figure=lambda: {
            "caption": caption,
            "alt": alt,
            "frames": [_frame_svg(figure, frames[index]) for index in on_paper],
        },
    )


def _children(figure: Figure) -> list[Artist]:
    return [*figure.legends, *(child for ax in figure.axes for child in ax.get_children())]


def _record_frame(
    figure: Figure, draw: Callable[[Any], str | None], value: Any, label: str
) -> _Frame:
    """Call `draw`, and hide what it added from the background and from later legends."""
    before = set(_children(figure))
    containers = [len(ax.containers) for ax in figure.axes]
    reading = draw(value)
    # A legend belongs to every frame, even a fixed one, so that no curve is drawn over it.
    artists = [
        artist for artist in _children(figure) if artist not in before or isinstance(artist, Legend)
    ]
    for artist in artists:
        artist.set_visible(False)
        artist.set_label("_hidden")
    for ax, count in zip(figure.axes, containers, strict=True):
        del ax.containers[count:]
    for legend in figure.legends[:-1]:
        artists.remove(legend)
        legend.remove()
    if not isinstance(reading, str):
        reading = f"{label} = {value:.4g}" if isinstance(value, float) else f"{label} = {value}"
    artists.sort(key=lambda artist: artist.get_zorder())
    return _Frame(artists, {ax.title: ax.get_title() for ax in figure.axes}, reading)


def _frame_images(figure: Figure, frames: list[_Frame], alt: str) -> list[str]:
    """Lay each frame's artists over one rendering of the background."""
    legends = [artist for artist in frames[-1].artists if isinstance(artist, Legend)]
    for legend in legends:
        legend.set_visible(True)
    figure.draw_without_rendering()  # The layout must leave room for legends and titles.
    figure.set_layout_engine("none")
    for legend in legends:
        legend.set_visible(False)
    for ax in figure.axes:
        ax.title.set_text("")
    canvas = fragments.render_canvas(figure)
    background = canvas.copy_from_bbox(figure.bbox)

    pictures = []
    for frame in frames:
        canvas.restore_region(background)
        figure.draw_artist(frame)
        pictures.append(fragments.img_tag(canvas, f"{alt} Shown: {frame.reading}", few_colors=True))
    return pictures


def _frame_svg(figure: Figure, frame: _Frame) -> dict[str, str]:
    """Return one frame as a vector picture, with its reading."""
    figure.add_artist(frame)
    picture = fragments.to_svg(figure)
    frame.remove()
    return {"svg": picture, "reading": frame.reading}
