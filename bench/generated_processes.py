"""BPMN files in families: each is its family's process, with steps dropped, added and reworded."""

import random
from itertools import combinations, pairwise

VERBS = [
    each.split("/")
    for each in """check/verify/examine send/dispatch/mail receive/get/accept approve/authorize
    reject/decline/refuse create/prepare/draft update/revise/change archive/store/file
    cancel/withdraw sign/countersign review/assess/evaluate record/register/log calculate/compute
    print/output request/order forward/route""".split()
]
THINGS = """invoice order claim contract shipment payment application report certificate permit
ticket sample budget quote refund loan licence prescription booking complaint transcript estimate
warranty inspection delivery receipt schedule policy account appeal referral diagnosis""".split()
KINDS = """customer supplier student patient vehicle travel tax building export insurance medical
annual legal rental repair salary safety credit research pension customs software
hotel energy""".split()


def write_models(folder, count, family_size=8, seed=0):
    """`count` models of about 25 activities, named `f<family>_m<member>.bpmn`."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for number in range(count):
        family, member = divmod(number, family_size)
        base, own = random.Random(f"{seed} {family}"), random.Random(f"{seed} {family} {member}")
        things = [f"{base.choice(KINDS)} {base.choice(THINGS)}" for _ in range(6)]
        steps = [(base.choice(VERBS), base.choice(things)) for _ in range(base.randint(15, 40))]
        steps = [step for step in steps if own.random() > 0.2]
        for _ in range(3):
            steps.insert(own.randrange(len(steps)), (own.choice(VERBS), own.choice(THINGS)))
        labels = [f"{own.choice(verbs).title()} {thing}" for verbs, thing in steps]
        paths.append(folder / f"f{family:04}_m{member}.bpmn")
        paths[-1].write_text(bpmn(labels, base.sample(KINDS, 3)))
    return paths


def bpmn(labels, lanes=("clerk",)):
    """Tasks in a row, of which every fifth may be skipped, shared out among `lanes`."""
    nodes, ids, flows = [], [], []
    for number, label in enumerate(labels):
        nodes.append(f'<task id="t{number}" name="{label}"/>')
        if number % 5 == 4:
            nodes += [f'<exclusiveGateway id="{end}{number}"/>' for end in "sj"]
            ids += [f"s{number}", f"t{number}", f"j{number}"]
            flows.append((f"s{number}", f"j{number}"))
        else:
            ids.append(f"t{number}")
    for number, (source, target) in enumerate([*pairwise(ids), *flows]):
        nodes.append(f'<sequenceFlow id="f{number}" sourceRef="{source}" targetRef="{target}"/>')
    size = len(ids) // len(lanes) + 1
    lane_set = "".join(
        f'<lane id="l{number}" name="{lane}">'
        + "".join(f"<flowNodeRef>{id}</flowNodeRef>" for id in ids[number * size :][:size])
        + "</lane>"
        for number, lane in enumerate(lanes)
    )
    return (
        '<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"><process id="p">'
        f"<laneSet>{lane_set}</laneSet>{''.join(nodes)}</process></definitions>"
    )


def write_jobs(path, models, count=None):
    """A table of the first `count` pairs of `models`, which lie below the table's folder."""
    names = [model.relative_to(path.parent) for model in models]
    pairs = list(combinations(names, 2))[:count]
    path.write_text("job,source,target\n" + "".join(f"process,{a},{b}\n" for a, b in pairs))
    return path
