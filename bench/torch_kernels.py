"""The workloads of `jaxmatch bench` in eager PyTorch, on its default device."""

import numpy as np
import torch
from torch.nn import functional

from jaxmatch_kernels.pooling import LOOP, PARALLEL, SEQUENCE


def tensor(array, **options):
    return torch.tensor(np.asarray(array), **options)


def finished(function):
    """`function`, waiting for CUDA to finish it."""

    def run():
        result = function()
        if result.is_cuda:
            torch.cuda.synchronize()
        return result

    return run


def complex_score(subjects, relations, objects):
    (sr, si), (wr, wi), (tr, ti) = (each.chunk(2, -1) for each in (subjects, relations, objects))
    return ((wr * sr - wi * si) * tr + (wr * si + wi * sr) * ti).sum(-1)


def pool(subjects, relations, objects):
    relations = relations[:, None]
    unordered = torch.where(
        relations == PARALLEL, (subjects + objects) / 2, torch.maximum(subjects, objects)
    )
    return torch.where((relations == SEQUENCE) | (relations == LOOP), objects - subjects, unordered)


def pool_tree(leaves, triples):
    nodes = list(leaves.unbind())
    for subject, relation, target in triples:
        a, b = nodes[subject], nodes[target]
        if relation in (SEQUENCE, LOOP):
            nodes.append(b - a)
        else:
            nodes.append((a + b) / 2 if relation == PARALLEL else torch.maximum(a, b))
    return torch.stack(nodes)


def fit(start, pair, negatives, rates):
    """`alternating.fit` with a translation, for two models without padding.

    A tree is walked triple by triple, since each needs those below it; all else is whole tensors.
    """
    activities, relations, shift = (tensor(each, requires_grad=True) for each in start)
    structure = torch.optim.Adam([activities, relations], rates.learning)
    anchoring = torch.optim.Adam([activities, shift], rates.learning * rates.alpha)
    trees, triples = np.asarray(pair.triples).tolist(), tensor(pair.triples).long()
    anchors, weights = tensor(pair.anchors).long(), tensor(pair.anchor_weights)
    signs, sides = (
        tensor([1.0] + [-1.0] * negatives.shape[2]).float()[:, None],
        tensor([[[0]], [[1]]]),
    )
    for drawn in tensor(negatives).long():
        nodes = torch.stack([pool_tree(*each) for each in zip(activities, trees, strict=True)])
        subjects, kinds, objects = torch.cat([triples[:, None], drawn], 1).unbind(-1)
        scores = complex_score(nodes[sides, subjects], relations[kinds], nodes[sides, objects])
        norms = activities.square().sum() + relations.square().sum()
        structure.zero_grad()
        (functional.softplus(-signs * scores).sum() + rates.decay * norms).backward()
        structure.step()
        gaps = activities[0, anchors[:, 0]] + shift - activities[1, anchors[:, 1]]
        anchoring.zero_grad()
        (weights * (gaps.square().sum(-1) + 1e-12).sqrt()).sum().backward()
        anchoring.step()
    return [each.detach().cpu().numpy() for each in (activities, relations, shift)]


@torch.inference_mode()
def viterbi(emissions, transitions):
    """Sentences of one length. Unlike pytorch-crf, it walks back through a whole batch at once."""
    emissions, transitions = torch.as_tensor(emissions), torch.as_tensor(transitions)
    scores, choices = emissions[:, 0], []
    for emission in emissions[:, 1:].unbind(1):
        best, choice = (scores[:, :, None] + transitions).max(1)
        scores = best + emission
        choices.append(choice)
    tags = [scores.argmax(1, keepdim=True)]
    for choice in reversed(choices):
        tags.append(choice.gather(1, tags[-1]))
    return torch.cat(tags[::-1], 1).cpu().numpy()


def forest(packed):
    """Every row steps down every tree at once."""
    indices = packed.feature, packed.left, packed.vote, packed.roots
    feature, left, vote, roots = (tensor(each.astype(np.int64)) for each in indices)
    threshold, votes = tensor(packed.threshold), tensor(packed.votes)

    @torch.inference_mode()
    def predict(rows):
        rows, nodes = torch.as_tensor(rows), roots.expand(len(rows), -1)
        while not torch.equal(below := left[nodes], nodes):
            nodes = below + (rows.gather(1, feature[nodes]) > threshold[nodes])
        return votes[vote[nodes]].mean(1).cpu().numpy()

    return predict


def bilstm(vectors, inputs, recurrent, bias):
    torch.backends.cudnn.allow_tf32 = False  # jaxmatch works at full precision.
    table = tensor(vectors)
    lstm = torch.nn.LSTM(inputs.shape[1], recurrent.shape[1], batch_first=True, bidirectional=True)
    values = [
        tensor(each)
        for side in range(2)
        for each in (inputs[side].T, recurrent[side].T, bias[side], 0 * bias[side])
    ]
    lstm.load_state_dict(dict(zip(lstm.state_dict(), values, strict=True)))
    return torch.inference_mode()(lambda ids: lstm(table[torch.as_tensor(ids)])[0].cpu().numpy())
