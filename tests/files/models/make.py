"""Writes the models beside it with both of PyTorch's exporters. Needs torch and onnxscript."""

from pathlib import Path

import onnx
import torch
from torch import nn
from torch.nn import functional


class Classic(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Conv2d(1, 4, 5), nn.Conv2d(4, 6, (3, 2), padding="same")
        self.hidden, self.last = nn.Linear(6 * 3 * 3, 12), nn.Linear(12, 10, bias=False)

    def forward(self, x):
        x = functional.max_pool2d(torch.relu(self.first(x)), 2)
        x = functional.avg_pool2d(torch.tanh(self.second(x)), 2, ceil_mode=True)
        x = functional.dropout(torch.sigmoid(self.hidden(x.view(x.size(0), -1))), 0.5, self.training)
        return functional.log_softmax(self.last(x), dim=1)


class Mobile(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(
            nn.Conv2d(3, 8, 3, 2, 1), nn.BatchNorm2d(8), nn.ReLU6(), nn.MaxPool2d(3, 2, 1, ceil_mode=True)
        )
        self.block = nn.Sequential(
            nn.Conv2d(8, 8, 3, 1, 2, 2, groups=8),
            nn.LeakyReLU(0.1),
            nn.BatchNorm2d(8),
            nn.Conv2d(8, 8, 1, groups=2),
        )
        self.head = nn.Sequential(
            nn.AdaptiveAvgPool2d(1), nn.Conv2d(8, 6, 1), nn.Flatten(), nn.BatchNorm1d(6), nn.Linear(6, 5)
        )

    def forward(self, x):
        x = self.stem(x)
        return self.head(x + self.block(x))


torch.manual_seed(0)
for model, shape in ((Classic(), (1, 1, 14, 14)), (Mobile(), (1, 3, 22, 26))):
    for _ in range(5):
        model(torch.randn(8, *shape[1:]) + 1)  # so that batch norm has statistics
    for dynamo in (False, True):
        path = Path(__file__).with_name(
            f"{type(model).__name__.lower()}-{'dynamo' if dynamo else 'script'}.onnx"
        )
        axes = None if dynamo else {"x": {0: "batch"}}
        torch.onnx.export(
            model.eval(), (torch.rand(shape),), path, dynamo=dynamo, input_names=["x"], dynamic_axes=axes
        )
        written = onnx.load(path, load_external_data=False)
        for node in written.graph.node:
            del node.metadata_props[:]  # stack traces, with the paths of whoever ran this
        path.write_bytes(written.SerializeToString())
