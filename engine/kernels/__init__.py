"""Native batch loops over columns. They hold no tuning numbers and make no choices.

`_kernels.pyi` lists them.
"""

from defilade.engine.kernels._kernels import *  # noqa: F403
