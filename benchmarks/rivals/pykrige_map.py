"""Kriging with PyKrige's fastest back end, or regression kriging with scikit-learn's forest too.

Its arguments are samples.csv, the square's side, cells per side, neighbours, out.tif and any
covariate rasters on that grid. The forest is neither tuned nor cross-validated.
"""

import sys
from typing import Any

import numpy as np
from osgeo import gdal
from pykrige import OrdinaryKriging


def main(samples: str, side: float, cells: int, neighbours: int, out: str, *rasters: str) -> None:
    gdal.UseExceptions()
    x, y, values = np.loadtxt(samples, delimiter=",", skiprows=1).T
    size = side / cells
    east, trend = (np.arange(cells) + 0.5) * size, None
    if rasters:
        from sklearn.ensemble import RandomForestRegressor

        layers = [*np.meshgrid(east, east[::-1]), *(gdal.Open(r).ReadAsArray() for r in rasters)]
        features = np.stack(layers, axis=-1, dtype=np.float32)
        forest = RandomForestRegressor(
            200, min_samples_leaf=3, max_features=1 / 3, oob_score=True, n_jobs=-1, random_state=0
        )
        forest.fit(features[((side - y) / size).astype(int), (x / size).astype(int)], values)
        trend = forest.predict(features.reshape(cells**2, -1)).reshape(cells, cells)
        values = values - forest.oob_prediction_
    kriging = OrdinaryKriging(x, y, values, "spherical", nlags=15, weight=True)
    estimate, variance = kriging.execute(
        "grid", east, east[::-1], backend="C", n_closest_points=neighbours
    )
    bands: Any = [estimate, np.sqrt(variance)] if trend is None else [estimate + trend]
    file = gdal.GetDriverByName("GTiff").Create(out, cells, cells, len(bands), gdal.GDT_Float32)
    file.SetGeoTransform((0, size, 0, side, 0, -size))
    for number, band in enumerate(bands, 1):
        file.GetRasterBand(number).WriteArray(np.asarray(band))
    file.Close()


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4]), *sys.argv[5:])
