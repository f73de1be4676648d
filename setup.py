"""Compile the converter's busiest modules with mypyc. The source is the same Python either way.

Nothing is compiled for an editable install, with PLAINPAGE_COMPILE=0, or where no C compiler works.
"""

import os
import sys
from pathlib import Path

from setuptools import setup
from setuptools.command.build_ext import build_ext

COMPILED = """
    conversion/controls conversion/displays conversion/extract/comments conversion/extract/features
    conversion/extract/kinds conversion/extract/prose conversion/extract/scored
    conversion/extract/series conversion/extract/structures conversion/images conversion/invisible
    conversion/layout conversion/limits conversion/markdown/anchors conversion/markdown/code
    conversion/markdown/inline conversion/markdown/links conversion/markdown/lists
    conversion/markdown/markers conversion/markdown/math conversion/markdown/styles
    conversion/markdown/tables conversion/markdown/writer conversion/repair/chrome
    conversion/repair/css conversion/repair/hidden conversion/repair/judge conversion/repair/looks
    conversion/repair/math conversion/repair/roles conversion/repair/tree conversion/tables
    conversion/walk escaping
""".split()

# Left to follow every import, mypy would spend minutes on whatever else is installed.
MYPY_CONFIG = """
[mypy]
ignore_missing_imports = True
follow_imports = skip
[mypy-plainpage.*,numpy.*,turbohtml.*]
follow_imports = silent
[mypy-plainpage.bulk.*,plainpage.reader.*,plainpage.middleware,plainpage.views.*]
follow_imports = skip
"""


class AllOrNothing(build_ext):
    """The modules share one library, so after any failure none of them may be installed."""

    def run(self):
        try:
            super().run()
        except Exception as error:  # noqa: BLE001  Each compiler fails in its own way.
            print(f"plainpage is installed as plain Python: {error}", file=sys.stderr)
            for extension in self.extensions:
                Path(self.get_ext_fullpath(extension.name)).unlink(missing_ok=True)


def extensions():
    if "bdist_wheel" not in sys.argv or os.environ.get("PLAINPAGE_COMPILE") == "0":
        return []
    from mypyc.build import mypycify

    paths = [f"src/plainpage/{name}.py" for name in COMPILED]
    config = Path("build/mypyc.ini")
    config.parent.mkdir(exist_ok=True)
    config.write_text(MYPY_CONFIG)
    try:
        return mypycify(
            [f"--config-file={config}", *paths],
            opt_level="2",
            debug_level="0",
            group_name="plainpage._compiled",
        )
    except SystemExit:  # A later release of a library may have types that mypy cannot agree with.
        print("plainpage is installed as plain Python: mypyc refused the source", file=sys.stderr)
        return []


setup(ext_modules=extensions(), cmdclass={"build_ext": AllOrNothing})
