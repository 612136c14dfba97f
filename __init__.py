"""The QGIS entry point. It imports nothing until QGIS asks, so the engine loads without QGIS."""


def classFactory(iface: object) -> object:
    from .provider.least_versions import Refusal, shortfall

    if message := shortfall():
        return Refusal(iface, message)
    from .provider.early_start import start_named_job

    start_named_job()
    from .provider.plugin import OreFieldPlugin

    return OreFieldPlugin(iface)
