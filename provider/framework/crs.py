"""Coordinate reference systems: the one to work in, and moving points between them."""

import numpy as np
from osgeo import osr
from qgis.core import Qgis, QgsUnitTypes
from qgis.core import QgsCoordinateReferenceSystem as Crs
from qgis.PyQt.QtCore import QCoreApplication, QThread

from ...engine.runtime.arrays import Floats

_WIDEST_UTM_DEGREES = 12


def wkt(crs: Crs) -> str:
    if not crs.isValid():
        return ""
    variant = Qgis.CrsWktVariant.PreferredGdal
    # Another plugin's thread may have emptied it: see `release_thread_crs`.
    return str(crs.toWkt(variant) or Crs(crs.authid()).toWkt(variant))


def release_thread_crs() -> None:
    """Call this at the end of a background task.

    When a thread ends, QGIS empties each cached CRS that the thread made. A result that had been
    loaded with one would lose its CRS half a minute later. Out of the cache, they are safe.
    """
    if QThread.currentThread() != QCoreApplication.instance().thread():
        Crs.invalidateCache()


def describe(crs: Crs) -> str:
    if not crs.isValid():
        return "no CRS"
    return f"{crs.authid()}, {crs.description()}" if crs.authid() else str(crs.toProj())


def length_unit(crs: Crs) -> str:
    if metres_per_unit(crs) is None:
        return "map units"
    return str(QgsUnitTypes.toAbbreviatedString(crs.mapUnits()))


def metres_per_unit(crs: Crs) -> float | None:
    """Of a planar CRS. None if its unit is unknown."""
    if not crs.isValid() or crs.mapUnits() == Qgis.DistanceUnit.Unknown:
        return None
    return float(QgsUnitTypes.fromUnitToUnitFactor(crs.mapUnits(), Qgis.DistanceUnit.Meters))


def differ(first: Crs, second: Crs) -> bool:
    """What has no CRS is taken to be in the other's."""
    return bool(first.isValid() and second.isValid() and first != second)


def local_metric_crs(degrees: Floats) -> Crs:
    """The points' UTM zone or, if they span too many zones, an azimuthal CRS."""
    east = np.radians(degrees[:, 0])
    # A circular mean, for surveys across the 180th meridian.
    longitude = float(np.degrees(np.arctan2(np.sin(east).mean(), np.cos(east).mean())))
    latitude = float(degrees[:, 1].mean())
    if (
        np.ptp((degrees[:, 0] - longitude + 180) % 360) <= _WIDEST_UTM_DEGREES
        and abs(latitude) < 80
    ):
        zone = int((longitude + 180) // 6) % 60 + 1
        return Crs(f"EPSG:{(32600 if latitude >= 0 else 32700) + zone}")
    centre = f"+lat_0={latitude:.1f} +lon_0={longitude:.1f}"
    return Crs.fromProj(f"+proj=aeqd {centre} +datum=WGS84 +units=m")


def spatial_reference(crs: Crs) -> osr.SpatialReference | None:
    if not crs.isValid():
        return None
    reference = osr.SpatialReference(wkt(crs))
    reference.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return reference


def transform_points(points: Floats, source: Crs, target: Crs) -> Floats:
    """By GDAL, as the rasters are. A point that has no place in `target` becomes infinite."""
    if not differ(source, target) or not len(points):
        return points
    transformation = osr.CoordinateTransformation(*map(spatial_reference, (source, target)))
    with osr.ExceptionMgr(useExceptions=False):
        return np.array(transformation.TransformPoints(points.tolist()))[:, :2]
