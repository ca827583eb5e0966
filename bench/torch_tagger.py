"""The tagger's peer: the same network in PyTorch with pytorch-crf."""

import numpy as np
import torch
from torch import nn
from torchcrf import CRF

from jaxmatch.records import Span
from jaxmatch.records.segmenting import segment
from jaxmatch.records.tagging.features import TEXT_FEATURES, features
from jaxmatch.records.tagging.spans import allowed_transitions, from_tags, to_tags


class TorchTagger(nn.Module):
    """A jaxmatch tagger's weights and features, with sentences batched by length."""

    def __init__(self, tagger):
        super().__init__()
        self.tagger, params = tagger, tagger.params
        self.text, self.shape = (
            nn.Embedding.from_pretrained(torch.tensor(params[name]), freeze=False, padding_idx=0)
            for name in ("text", "shape")
        )
        inputs, recurrent, bias = (params["lstm"][name] for name in ("inputs", "recurrent", "bias"))
        self.directions = nn.ModuleList()
        for side in range(2):
            lstm = nn.LSTM(inputs.shape[1], recurrent.shape[1], batch_first=True)
            values = inputs[side].T, recurrent[side].T, bias[side], 0 * bias[side]
            lstm.load_state_dict(
                dict(zip(lstm.state_dict(), map(torch.tensor, values), strict=True))
            )
            self.directions.append(lstm)
        kernel, offset = params["output"]["kernel"][:, :-1], params["output"]["bias"][:-1]
        self.output = nn.Linear(*kernel.shape)
        self.output.load_state_dict(
            {"weight": torch.tensor(kernel.T), "bias": torch.tensor(offset)}
        )
        moves = torch.tensor(
            np.where(allowed_transitions(len(tagger.types)), params["transitions"], -1e4)
        )
        self.crf = CRF(len(offset), batch_first=True)
        self.crf.load_state_dict(
            {
                "transitions": moves[:-1, :-1],
                "start_transitions": moves[-1, :-1],
                "end_transitions": moves[:-1, -1],
            }
        )
        self.dropout = nn.Dropout(0.5)

    def forward(self, rows, mask):
        parts = self.text(rows[..., :TEXT_FEATURES]), self.shape(rows[..., TEXT_FEATURES:])
        inputs = self.dropout(torch.cat([part.sum(2) for part in parts], -1))
        # Reversing by hand keeps oneDNN's LSTM, which is faster than packed sequences.
        back = (mask.sum(1, keepdim=True) - 1 - torch.arange(mask.shape[1])).clamp(0)
        each = torch.arange(len(mask))[:, None]
        states = (
            self.directions[0](inputs)[0],
            self.directions[1](inputs[each, back])[0][each, back],
        )
        return self.output(self.dropout(torch.cat(states, -1)))

    @staticmethod
    def batches(stream, size):
        lengths = np.diff(stream.offsets) - 1
        order = np.argsort(lengths)[np.count_nonzero(lengths == 0) :]
        for first in range(0, len(order), size):
            chosen = order[first : first + size]
            steps = np.arange(lengths[chosen].max())
            mask = steps < lengths[chosen, None]
            yield np.where(mask, stream.offsets[chosen, None] + steps, -1), mask

    @torch.inference_mode()
    def tag(self, texts, size=256):
        self.eval()
        stream = segment(texts)
        rows, tags = features(stream, self.tagger.vocabulary), np.zeros(len(stream.codes), int)
        for positions, mask in self.batches(stream, size):
            live = torch.tensor(mask)
            paths = self.crf.decode(self(torch.tensor(rows[positions]), live), live)
            tags[positions[mask]] = np.concatenate(paths)
        spans = [[] for _ in texts]
        found = from_tags(tags, len(self.tagger.types))
        owners = np.searchsorted(stream.offsets, found[:, 0], "right") - 1
        found[:, :2] -= stream.offsets[owners, None]
        for owner, (start, end, kind) in zip(owners.tolist(), found.tolist(), strict=True):
            spans[owner].append(Span(start, end, self.tagger.types[kind]))
        return spans

    def epochs(self, sentences, size):
        self.train()
        stream = segment([each.text for each in sentences])
        rows = features(stream, self.tagger.vocabulary)
        tags = to_tags(sentences, self.tagger.types).astype(int)
        optimiser = torch.optim.Adam(self.parameters(), 0.008, fused=True)
        while True:
            for positions, mask in self.batches(stream, size):
                live = torch.tensor(mask)
                emissions = self(torch.tensor(rows[positions]), live)
                optimiser.zero_grad()
                (
                    -self.crf(emissions, torch.tensor(tags[positions] * mask), live, "token_mean")
                ).backward()
                optimiser.step()
            yield
