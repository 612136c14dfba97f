"""orefield:exportblocks"""

import json
from collections.abc import Iterator
from pathlib import Path

from ...contract import handover
from ...contract.grades import ExportSpec
from ...resources.export.arrow_files import write_table
from ...resources.export.omf import write_omf
from ...resources.export.parts import BlockParts
from ...resources.export.rows import Rows, Values
from ...runtime.progress import Progress


def run(spec: ExportSpec, progress: Progress) -> int:
    parts = None
    if spec.by_part and spec.blocks.parcels:
        stage = progress.stage("Localising the grades", 0, 0.5)
        parts = BlockParts(spec.blocks, spec.blocks.parcels, spec.weighing, spec.key, stage)
    rows = Rows(spec.blocks, spec.further, parts, spec.weighing, spec.key or 0, spec.cutoff)
    progress.note(f"{len(rows.blocks):,} rows are written.")
    stage, path = progress.stage("Writing the rows", 0.5, 1), Path(spec.path)

    def chunks() -> Iterator[dict[str, Values]]:
        for number, chunk in enumerate(rows.chunks()):
            stage.update(number / rows.chunk_count)
            yield chunk

    if path.suffix.lower() == ".omf":
        write_omf(path, rows, json.dumps(spec.about, ensure_ascii=False), stage)
    elif spec.path:
        write_table(path, chunks(), spec.about)
    else:
        for number, chunk in enumerate(chunks()):
            handover.save(Path(spec.folder), f"rows-{number}", chunk)
    return 0 if spec.path else rows.chunk_count
