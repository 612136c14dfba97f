"""Makes the engine's environment. Only `setting_up` and `proxy` need QGIS."""
