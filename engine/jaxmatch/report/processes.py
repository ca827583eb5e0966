"""The page for process models: each model's diagram, with its activities numbered."""

from typing import Any

import numpy as np

from jaxmatch.alignment.result import Alignment
from jaxmatch.process.model import Node, ProcessModel, Relation
from jaxmatch.report.matches import Earlier, Matches, title_of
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
    "anchor": "Whether the vectors were trained on this pair",
}
SIZES = {"task": (104, 64), "event": (34, 34), "gateway": (36, 36), "place": (22, 22)}
SIZES |= {"state": (96, 52), "silent": (12, 40)}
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
    return matches.page(
        title_of(matches.sides, "process models"),
        [counted(len(matches.places), "activity", "activities")],
        ("diagram", "pane", "heatmap", "processes"),
        MEANINGS,
        context=[models[side].activities[place].lane for side, place in matches.places],
        diagrams=diagrams,
    )


def _diagram(model: ProcessModel, numbers: dict[str, int]) -> dict[str, Any]:
    flows, messages = model.arcs(model.flows), model.arcs(model.messages)
    shapes = _shapes(model, flows)
    boxes = _own_boxes(model)
    routes: list[list[tuple[float, float]]] = [[] for _ in flows + messages]
    if not boxes:
        from jaxmatch.report.layout import layered

        sizes = [SIZES[shape] for shape in shapes]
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


def _own_boxes(model: ProcessModel) -> list[Box]:
    """The file's drawing, if it gives every node a place of its own; else nothing."""
    boxes: list[Box] = []
    for node in model.nodes:
        box = node.box
        owner = model.places.get(node.id.removesuffix(" end"))
        if not box and owner is not None and (frame := model.nodes[owner].box):
            # Where a sub-process ends is a node of the model, but not of the file.
            box = frame[0] + frame[2], frame[1] + frame[3] / 2, 0, 0
        elif not box or min(box[2:]) <= 0:
            return []
        boxes.append(box)
    tasks = [node.box for node in model.activities if node.kind == "task"]
    return [] if _collide(np.array(tasks).reshape(-1, 4)) else boxes


def _collide(boxes: np.ndarray) -> bool:
    """Whether one box half hides another, as when a file has several pages. It may frame others."""
    starts, sizes = boxes[:, :2], boxes[:, 2:]
    ends, areas = starts + sizes, sizes.prod(1)
    shared = (np.minimum(ends[:, None], ends) - np.maximum(starts[:, None], starts)).clip(0).prod(2)
    smaller, larger = np.minimum.outer(areas, areas), np.maximum.outer(areas, areas)
    return bool(np.triu((shared > smaller / 2) & (larger < 2 * smaller), 1).any())
