"""A picture as a PNG or SVG figure, on white."""

import io
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from klar_explorer.drawing.diagram import KNOWN_COLOUR, PREDICTED_COLOUR, Diagram

_WIDTH, _PIXELS_PER_INCH = 9.0, 80
_POINTS_PER_INCH = 72
_DASHES = (0, (4, 3))


def draw(picture: Diagram, suffix: str) -> bytes:
    figure = Figure(figsize=(_WIDTH, picture.height / _PIXELS_PER_INCH + 0.5), layout="constrained")
    axes = figure.add_subplot(xlim=(0, 1), ylim=(1.02, -0.02))
    axes.set_axis_off()
    backing = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 0.8}
    text: dict[str, Any] = {"ha": "center", "fontsize": 8.5, "parse_math": False, "bbox": backing}
    for edge in picture.edges:
        ends = [(picture.nodes[end].x, picture.nodes[end].y) for end in (edge.head, edge.tail)]
        line = FancyArrowPatch(
            *ends,
            arrowstyle="-",
            connectionstyle=f"arc3,rad={-edge.bend}",
            color=edge.colour,
            alpha=edge.opacity,
            linewidth=0.7 * edge.width,
            linestyle=_DASHES if edge.predicted else "solid",
        )
        axes.add_patch(line)
        if edge.label:
            (left, start), (right, end) = ends
            rise = edge.bend * (right - left) * _WIDTH * _POINTS_PER_INCH / 2  # to the top of its arc
            middle = (left + right) / 2, (start + end) / 2
            axes.annotate(
                edge.label,
                middle,
                (0, rise),
                textcoords="offset points",
                va="center",
                color=edge.colour,
                **text,
            )
    for node in picture.nodes.values():
        axes.plot(node.x, node.y, node.style.marker, color=node.style.colour, markersize=1.1 * node.size)
        offset = (0, -0.7 * node.size - 2)
        axes.annotate(node.label, (node.x, node.y), offset, textcoords="offset points", va="top", **text)
    keys = [
        Line2D([], [], linestyle="", marker=style.marker, color=style.colour, label=kind.replace("$", r"\$"))
        for kind, style in picture.legend.items()
    ]
    keys += [
        Line2D([], [], color=KNOWN_COLOUR, label="known link"),
        Line2D([], [], color=PREDICTED_COLOUR, linestyle=_DASHES, label="predicted link"),
    ]
    figure.legend(
        handles=keys, loc="outside lower center", ncols=min(len(keys), 6), frameon=False, fontsize=9
    )
    with rc_context({"svg.fonttype": "none"}):  # labels stay editable text
        figure.savefig(file := io.BytesIO(), format=suffix, dpi=200)
    return file.getvalue()
