"""The three networks. The paper names them and gives no architectures, so these are ours.

Each takes a sample's features and its patch of covariates. The target is never an input.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

_HIDDEN = 64
_CHANNELS = 8


class ResNet(nn.Module):
    """A residual multilayer perceptron on the features alone."""

    def __init__(self, features: int, channels: int = 0, blocks: int = 2) -> None:
        super().__init__()
        self.widen = nn.Linear(features, _HIDDEN)
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.SiLU(), nn.Linear(_HIDDEN, _HIDDEN), nn.SiLU(), nn.Linear(_HIDDEN, _HIDDEN)
            )
            for _ in range(blocks)
        )
        self.output = nn.Linear(_HIDDEN, 1)

    def forward(self, features: Tensor, patches: Tensor | None = None) -> Tensor:
        hidden = self.widen(features)
        for block in self.blocks:
            hidden = hidden + block(hidden)
        return self.output(hidden)[:, 0]


class UNet(nn.Module):
    """An encoder and a decoder, joined by skip connections at two scales."""

    def __init__(self, features: int, channels: int) -> None:
        super().__init__()
        narrow, wide = _CHANNELS, 2 * _CHANNELS
        self.mix = nn.Conv2d(channels, narrow, 1)
        self.down = nn.ModuleList(
            [_convolution(narrow, narrow), _convolution(narrow, wide), _convolution(wide, wide)]
        )
        self.up = nn.ModuleList([_convolution(2 * wide, narrow), _convolution(2 * narrow, narrow)])
        self.head = ResNet(features + 2 * narrow, blocks=1)

    def forward(self, features: Tensor, patches: Tensor) -> Tensor:
        maps = [self.down[0](self.mix(patches))]
        for layer in self.down[1:]:
            maps.append(layer(functional.max_pool2d(maps[-1], 2, ceil_mode=True)))
        decoded = maps.pop()
        for layer, skipped in zip(self.up, reversed(maps), strict=True):
            enlarged = functional.interpolate(decoded, skipped.shape[2:])
            decoded = layer(torch.cat([enlarged, skipped], dim=1))
        return self.head(_with_summary(features, decoded))


class SpatialTransformer(nn.Module):
    """It learns an affine warp of each patch, and convolves the warped patch."""

    def __init__(self, features: int, channels: int) -> None:
        super().__init__()
        narrow, wide = _CHANNELS, 2 * _CHANNELS
        self.mix = nn.Conv2d(channels, narrow, 1)
        self.locate = nn.Sequential(
            _convolution(narrow, narrow, stride=2), nn.AdaptiveAvgPool2d(2), nn.Flatten()
        )
        self.warp = nn.Linear(4 * narrow, 6)
        nn.init.zeros_(self.warp.weight)  # so that it starts as no warp at all
        self.warp.bias.data = torch.eye(2, 3).flatten()
        self.read = nn.Sequential(
            _convolution(narrow, narrow), _convolution(narrow, wide, stride=2)
        )
        self.head = ResNet(features + 2 * wide, blocks=1)

    def forward(self, features: Tensor, patches: Tensor) -> Tensor:
        mixed = self.mix(patches)
        affine = self.warp(self.locate(mixed)).view(-1, 2, 3)
        places = functional.affine_grid(affine, list(mixed.shape), align_corners=False)
        warped = functional.grid_sample(mixed, places, padding_mode="border", align_corners=False)
        return self.head(_with_summary(features, self.read(warped)))


NETWORKS: dict[str, type[nn.Module]] = {"ResNet": ResNet, "UNet": UNet, "STN": SpatialTransformer}


def _convolution(inputs: int, outputs: int, stride: int = 1) -> nn.Module:
    layer = nn.Conv2d(inputs, outputs, 3, stride, padding=1)
    # torch's default shrinks the signal at each layer, and a short training never recovers it.
    nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
    return nn.Sequential(layer, nn.ReLU())


def _with_summary(features: Tensor, maps: Tensor) -> Tensor:
    """The features, the maps at the sample itself, and the maps' means."""
    middle = maps.shape[2] // 2
    return torch.cat([features, maps[:, :, middle, middle], maps.mean(dim=(2, 3))], dim=1)
