"""What every algorithm shares, so that each file in algorithms/ only declares and connects."""

from __future__ import annotations

import traceback
from contextlib import ExitStack
from typing import Any

from osgeo import gdal, ogr, osr
from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputDefinition,
    QgsProcessingParameterDefinition,
)
from qgis.PyQt.QtGui import QIcon

from ...engine.errors import InputError
from ..plugin import about
from ..write.outputs import Outputs
from .choices import choice_indices, choice_keys
from .crs import release_thread_crs
from .job import Job
from .request import Request

# In the order of the user's path. The toolbox sorts by name, so they are numbered.
_GROUPS = ("Start", "Explore", "Map", "Simulate", "Target", "Drill holes")
_FILE_TROUBLE = "A file could not be read or written"
_GDAL_TROUBLES = {
    "osgeo.gdal": _FILE_TROUBLE,
    "osgeo.gdal_array": _FILE_TROUBLE,
    "osgeo.ogr": "A layer or a geometry could not be used",
    "osgeo.osr": "A CRS could not be used",
}


class OreFieldAlgorithm(QgsProcessingAlgorithm):
    NAME: str
    TITLE: str
    GROUP: str
    SUMMARY: str
    HELP: str
    JOB = ""  # the module of engine/jobs/ that does the work, unless NumPy is enough
    FOREMOST = ""  # the map that loads switched on, unless it is the first

    def declare(self) -> list[QgsProcessingParameterDefinition | QgsProcessingOutputDefinition]:
        raise NotImplementedError

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        """Read the inputs, run the job and stage the outputs. Return results that aren't files.

        It imports its readers and its spec itself, which keeps QGIS's start quick.
        """
        raise NotImplementedError

    def name(self) -> str:
        return self.NAME

    def displayName(self) -> str:
        return self.TITLE

    def group(self) -> str:
        return f"{_GROUPS.index(self.GROUP) + 1}. {self.GROUP}"

    def groupId(self) -> str:
        return self.GROUP.lower().replace(" ", "")

    def shortDescription(self) -> str:
        return self.SUMMARY

    def shortHelpString(self) -> str:
        """QGIS makes a paragraph of every line."""
        return "\n".join(" ".join(paragraph.split()) for paragraph in self.HELP.split("\n\n"))

    def icon(self) -> QIcon:
        return about.icon(self.NAME)

    def createInstance(self) -> OreFieldAlgorithm:
        return type(self)()

    def initAlgorithm(self, configuration: object = None) -> None:
        for definition in self.declare():
            if isinstance(definition, QgsProcessingOutputDefinition):
                self.addOutput(definition)
            else:
                if definition.name() == "REPORT":  # the Results Viewer lists it by this
                    definition.setDescription(f"Report: {self.TITLE}")
                self.addParameter(definition)

    def checkParameterValues(
        self, parameters: dict[str, Any], context: QgsProcessingContext
    ) -> tuple[bool, str]:
        request = Request(self, parameters, context, None)
        indexed = request.parameters
        try:
            _use_readable_copies(request)
            for definition in filter(choice_keys, self.parameterDefinitions()):
                name = definition.name()
                indices = choice_indices(definition, request.raw(name))
                indexed[name] = indices if definition.allowMultiple() else indices[0]
        except (InputError, OSError, RuntimeError) as error:
            return False, str(error)
        return super().checkParameterValues(indexed, context)

    def processAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> dict[str, Any]:
        request = Request(self, parameters, context, feedback)
        try:
            with ExitStack() as stack:
                stack.callback(release_thread_crs)
                # For this thread only: other plugins may count on GDAL not raising.
                for module in (gdal, ogr, osr):
                    stack.enter_context(module.ExceptionMgr())
                # QGIS has shown GDAL's warnings about the inputs once already.
                gdal.PushErrorHandler("CPLQuietErrorHandler")
                stack.callback(gdal.PopErrorHandler)
                _use_readable_copies(request)
                job = stack.enter_context(Job(self.JOB, request))
                outputs = stack.enter_context(Outputs(request, job, self.FOREMOST))
                results = self.perform(request, job, outputs)
                request.stop_if_cancelled()
                results.update(outputs.publish())
        except InputError as error:
            raise QgsProcessingException(str(error)) from None
        except (OSError, RuntimeError) as error:
            if (trouble := _trouble_behind(error)) is None:
                raise
            raise QgsProcessingException(f"{trouble}: {error}") from None
        feedback.pushDebugInfo(request.clock.summary())
        feedback.setProgress(100)
        return results


def _use_readable_copies(request: Request) -> None:
    from ..read.foreign import use_readable_copies

    use_readable_copies(request)


def _trouble_behind(error: Exception) -> str | None:
    """GDAL raises plain RuntimeErrors. Any other is a fault, and keeps its traceback."""
    if isinstance(error, OSError):
        return _FILE_TROUBLE
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    return _GDAL_TROUBLES.get(frame.f_globals["__name__"])
