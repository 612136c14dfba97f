"""What QGIS sees of the plugin: its registration, settings, models and welcome bar."""
