"""Image networks in PyTorch, and their export to ONNX."""

import warnings
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn


def _conv(inputs: int, outputs: int, size: int, stride: int = 1, groups: int = 1) -> nn.Module:
    return nn.Conv2d(inputs, outputs, size, stride, size // 2, groups=groups, bias=False)


class _Block(nn.Module):
    """A residual block. Its layers are (outputs, kernel size, stride), and have timm's names."""

    def __init__(self, inputs: int, layers: list[tuple[int, int, int]]) -> None:
        super().__init__()
        self.depth, width = len(layers), inputs
        for number, (outputs, size, stride) in enumerate(layers, 1):
            self.add_module(f"conv{number}", _conv(width, outputs, size, stride))
            self.add_module(f"bn{number}", nn.BatchNorm2d(outputs))
            width = outputs
        stride = max(stride for _, _, stride in layers)
        changes = [_conv(inputs, width, 1, stride), nn.BatchNorm2d(width)]
        self.downsample = nn.Sequential(*(changes if width != inputs else []))

    def forward(self, x: Tensor) -> Tensor:
        y = self.bn1(self.conv1(x))
        for number in range(2, self.depth + 1):
            y = getattr(self, f"bn{number}")(getattr(self, f"conv{number}")(y.relu()))
        return (y + self.downsample(x)).relu()


def resnet(depth: int) -> nn.Module:
    """Return ResNet-18 or ResNet-50, with the ImageNet weights that timm publishes."""
    network, width = nn.Sequential(), 64
    stem = {"conv1": _conv(3, 64, 7, 2), "bn1": nn.BatchNorm2d(64), "act1": nn.ReLU()}
    for name, layer in (stem | {"maxpool": nn.MaxPool2d(3, 2, 1)}).items():
        network.add_module(name, layer)
    for stage, count in enumerate({18: (2, 2, 2, 2), 50: (3, 4, 6, 3)}[depth]):
        blocks, n = nn.Sequential(), 64 << stage
        for stride in [2 if stage else 1] + [1] * (count - 1):
            basic, bottleneck = (
                [(n, 3, stride), (n, 3, 1)],
                [(n, 1, 1), (n, 3, stride), (4 * n, 1, 1)],
            )
            blocks.append(_Block(width, basic if depth == 18 else bottleneck))
            width = n if depth == 18 else 4 * n
        network.add_module(f"layer{stage + 1}", blocks)
    network.add_module("pool", nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten()))
    network.add_module("fc", nn.Linear(width, 1000))
    weights = hf_hub_download(f"timm/resnet{depth}.a1_in1k", "model.safetensors")
    network.load_state_dict(load_file(weights))
    return network.eval()


class _Residual(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)


def _normalised(*arguments: int) -> list[nn.Module]:
    return [_conv(*arguments), nn.BatchNorm2d(arguments[1], momentum=1), nn.ReLU6()]


def mobilenet() -> nn.Module:
    """Return MobileNetV2, a depthwise network. Its weights are random."""
    torch.manual_seed(0)
    network, width = nn.Sequential(*_normalised(3, 32, 3, 2)), 32
    stages = [(16, 1, 1), (24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1)]
    for outputs, count, first_stride in stages:
        for stride in [first_stride] + [1] * (count - 1):
            wide = width if outputs == 16 else 6 * width
            layers = _normalised(width, wide, 1) if wide != width else []
            layers += _normalised(wide, wide, 3, stride, wide) + _normalised(wide, outputs, 1)[:2]
            network.append((_Residual if width == outputs else nn.Sequential)(*layers))
            width = outputs
    head = [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(1280, 1000)]
    network.extend([*_normalised(width, 1280, 1), *head])
    # One batch in training mode gives the batch norms statistics that keep the signal alive.
    with torch.no_grad():
        network(torch.randn(4, 3, 224, 224))
    return network.eval()


def upscaler() -> nn.Module:
    """Return a sub-pixel network that triples an image's size. Its weights are random."""
    torch.manual_seed(0)
    layers = [_conv(3, 64, 5), nn.Tanh(), _conv(64, 32, 3), nn.Tanh(), _conv(32, 27, 3)]
    return nn.Sequential(*layers, nn.PixelShuffle(3)).eval()


def export(network: nn.Module, path: Path) -> Path:
    """Save the network as ONNX, from `image`, any number of them at 224 by 224, to `result`."""
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            (torch.zeros(2, 3, 224, 224),),
            path,
            input_names=["image"],
            output_names=["result"],
            dynamic_shapes=[{0: "N"}],
            verbose=False,
        )
    return path
