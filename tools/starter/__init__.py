"""The project that `defilade new` writes."""

from defilade.tools.starter.project import write_project

__all__ = ["write_project"]
