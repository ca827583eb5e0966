"""The page for process models: each model's diagram, with its activities numbered."""

from typing import Any

import numpy as np

from jaxmatch.alignment.result import Alignment
from jaxmatch.process.model import Node, ProcessModel, Relation
from jaxmatch.report.matches import Earlier, Matches, table, title_of
from jaxmatch.report.page import Page, counted
from jaxmatch.runtime.progress import progress

Box = tuple[float, float, float, float]

MEANINGS = {
    "label": "How alike the two labels are, in words and in meaning",
    "words": "Shared word stems and runs of characters",
    "meaning": "How alike the sentence encoder finds the labels",
    "position": "1 if both lie equally far through their process",
    "lane": "1 unless one of the two lanes fits another lane better",
    "neighbours": "How far the activities before and after match too",
    "agreement": "How far both match the same activities in the other models",
    "group": "Support from like-named steps nearby, where one step stands for several",
    "chain": "How strongly known pairs chain the two through other models",
    "vectors": "How alike their learned vectors are",
    "similarity": "How alike the two models are as a whole",
    "anchor": "Whether the vectors were trained on this pair",
}
SIZES = {"task": (104, 64), "event": (34, 34), "gateway": (36, 36), "place": (22, 22)}
SIZES |= {"state": (96, 52), "silent": (12, 40)}
DRAWN_SHARE = 0.7
"""A file's own drawing is used if it holds more than this share of the nodes."""
_SIGNS = {Relation.PARALLEL: "+", Relation.INCLUSIVE: "○"}


def process_page(alignment: Alignment, earlier: Earlier) -> Page:
    models: tuple[ProcessModel, ...] = alignment.inputs
    matches = Matches(alignment, [model.entities for model in models], earlier)
    diagrams = []
    with progress("Drawing models", len(models)) as advance:
        for side, model in enumerate(models):
            numbers = {a.id: matches.number((side, n)) for n, a in enumerate(model.activities)}
            diagrams.append(_diagram(model, numbers))
            advance()
    ranking = getattr(alignment, "ranking", None)
    note = "A click opens a model that was aligned with the query."
    return matches.page(
        f"Models like {models[0].name}" if ranking else title_of(matches.sides, "process models"),
        [counted(len(matches.places), "activity", "activities")],
        ("diagram", "pane", "heatmap", "processes"),
        MEANINGS,
        context=[models[side].activities[place].lane for side, place in matches.places],
        diagrams=diagrams,
        tables=[table("Ranking", {"model": [], **ranking}, note, "Matches")] if ranking else [],
    )


def _diagram(model: ProcessModel, numbers: dict[str, int]) -> dict[str, Any]:
    flows, messages = model.arcs(model.flows), model.arcs(model.messages)
    shapes = _shapes(model, flows)
    sizes = [SIZES[shape] for shape in shapes]
    boxes = _own_boxes(model, sizes)
    routes: list[list[tuple[float, float]]] = [[] for _ in flows + messages]
    if not boxes:
        from jaxmatch.report.layout import layered

        centres, routes = layered([width for width, _ in sizes], flows + messages)
        boxes = [
            (x - w / 2, y - h / 2, w, h) for (x, y), (w, h) in zip(centres, sizes, strict=True)
        ]
    return {
        "nodes": [
            {
                "shape": shape,
                "box": [round(each) for each in box],
                "label": node.label,
                "sign": _SIGNS.get(node.split, "×") if shape == "gateway" else "",
                "lane": node.lane,
                "entity": numbers.get(node.id),
            }
            for node, shape, box in zip(model.nodes, shapes, boxes, strict=True)
        ],
        "arcs": [
            {"ends": arc, "via": [(round(x), round(y)) for x, y in via], "message": n >= len(flows)}
            for n, (arc, via) in enumerate(zip(flows + messages, routes, strict=True))
        ],
    }


def _shapes(model: ProcessModel, flows: list[tuple[int, int]]) -> list[str]:
    """A model holds no notation. In a Petri net, every flow has one end at a place."""

    def is_place(node: Node) -> bool:
        return node.kind == "routing" and node.split == Relation.EXCLUSIVE

    nodes = model.nodes
    net = bool(flows) and all(is_place(nodes[a]) != is_place(nodes[b]) for a, b in flows)

    def shape(node: Node) -> str:
        if node.kind != "routing":
            return "silent" if net and not node.label else node.kind
        if net:
            return "place"
        wide = node.box is None or node.box[2] > 1.3 * node.box[3]
        return "state" if node.label and node.split == Relation.PARALLEL and wide else "gateway"

    return list(map(shape, nodes))


def _own_boxes(model: ProcessModel, sizes: list[tuple[int, int]]) -> list[Box]:
    """The file's drawing, with a row below it for the few nodes that it lacks; or else nothing."""
    drawn = {node.id: node.box for node in model.nodes if node.box and min(node.box[2:]) > 0}
    tasks = [drawn[n.id] for n in model.activities if n.kind == "task" and n.id in drawn]
    if len(drawn) <= DRAWN_SHARE * len(model.nodes) or _collide(np.reshape(tasks, (-1, 4))):
        return []
    left = min(x for x, *_ in drawn.values())
    row = max(y + height for _, y, _, height in drawn.values()) + 80
    boxes: list[Box] = []
    for node, (width, height) in zip(model.nodes, sizes, strict=True):
        if node.id in drawn:
            boxes.append(drawn[node.id])
        elif frame := drawn.get(node.id.removesuffix(" end")):
            # Where a sub-process ends is a node of the model, but not of the file.
            boxes.append((frame[0] + frame[2], frame[1] + frame[3] / 2, 0, 0))
        else:
            boxes.append((left, row - height / 2, width, height))
            left += width + 50
    return boxes


def _collide(boxes: np.ndarray) -> bool:
    """Whether one box half hides another, as when a file has several pages. It may frame others."""
    starts, sizes = boxes[:, :2], boxes[:, 2:]
    ends, areas = starts + sizes, sizes.prod(1)
    shared = (np.minimum(ends[:, None], ends) - np.maximum(starts[:, None], starts)).clip(0).prod(2)
    smaller, larger = np.minimum.outer(areas, areas), np.maximum.outer(areas, areas)
    return bool(np.triu((shared > smaller / 2) & (larger < 2 * smaller), 1).any())
