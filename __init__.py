"""The QGIS entry point. It imports nothing until QGIS asks, so the engine loads without QGIS."""


def classFactory(iface: object) -> object:
    from .provider.plugin import OreFieldPlugin

    return OreFieldPlugin(iface)
