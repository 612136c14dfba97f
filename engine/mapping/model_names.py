"""The models that can be compared and mapped, by short name and by label."""

AUTOMATIC, MEAN, INVERSE_DISTANCE = "Automatic", "Mean", "IDW"

BACKBONES = {
    "RF": "Random forest",
    "XGB": "XGBoost",
    "ADA": "AdaBoost",
    "ResNet": "ResNet",
    "UNet": "U-Net",
    "STN": "Spatial transformer network",
}
PATCH_BACKBONES = ("UNet", "STN")
KRIGINGS = {"OK": "Ordinary kriging", "UK": "Universal kriging"}


def _with_hybrids(*backbones: str) -> dict[str, str]:
    models = {}
    for name in backbones:
        models[name] = BACKBONES[name]
        for kind, kriging in KRIGINGS.items():
            models[f"{name}-{kind}"] = f"{BACKBONES[name]} + {kriging.lower()}"
    return models


# Saved modeler files store positions in this table, so new models go at its end.
MODELS = {
    AUTOMATIC: AUTOMATIC,
    **_with_hybrids("RF"),
    **KRIGINGS,
    **_with_hybrids("XGB", "ADA", "ResNet", "UNet", "STN"),
    INVERSE_DISTANCE: "Inverse distance",
    MEAN: "Mean of the samples",
}


def backbone_of(model: str) -> str | None:
    first = model.partition("-")[0]
    return first if first in BACKBONES else None


def kriging_of(model: str) -> str | None:
    last = model.rpartition("-")[2]
    return last if last in KRIGINGS else None


def uses_patches(model: str) -> bool:
    return backbone_of(model) in PATCH_BACKBONES
