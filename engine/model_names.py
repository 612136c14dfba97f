"""The models that regression kriging can map, by short name and by label.

Saved modeler files store positions in this table, so new models go at its end.
"""

AUTOMATIC = "Automatic"

MODELS = {
    AUTOMATIC: AUTOMATIC,
    "RF": "Random forest",
    "RF-OK": "Random forest + ordinary kriging",
    "RF-UK": "Random forest + universal kriging",
    "OK": "Ordinary kriging",
    "UK": "Universal kriging",
}
