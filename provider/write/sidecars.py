"""Saves a style as a .qml beside its file, where QGIS finds it when that file is opened later."""

from pathlib import Path

from osgeo import gdal
from qgis.core import QgsRasterLayer, QgsVectorLayer

from .styles import Style


def write_sidecar(style: Style, staged: Path, destination: Path, is_raster: bool) -> None:
    """A style that is there already may be the user's own, or belong to another kind of layer."""
    mark = f"orefield/{'raster' if is_raster else 'vector'}-style"
    found = [file.with_suffix(".qml") for file in (staged, destination)]
    if any(file.exists() and mark.encode() not in file.read_bytes() for file in found):
        return
    with gdal.config_option("GDAL_PAM_ENABLED", "NO"):  # or QGIS leaves an .aux.xml
        if is_raster:
            layer = QgsRasterLayer(str(staged), "", "gdal", QgsRasterLayer.LayerOptions(False))
        else:
            layer = QgsVectorLayer(str(staged), "", "ogr", QgsVectorLayer.LayerOptions(False))
        if layer.isSpatial():
            style.apply(layer)
            layer.setCustomProperty(mark, True)
            layer.saveNamedStyle(str(found[0]))
