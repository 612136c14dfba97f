"""The QGIS entry point. It imports nothing until QGIS asks, so the engine loads without QGIS."""


def classFactory(iface: object) -> object:
    from .provider.plugin.least_versions import Refusal, shortfall

    if message := shortfall():
        return Refusal(iface, message)
    from .provider.plugin.registration import OreFieldPlugin

    return OreFieldPlugin(iface)
