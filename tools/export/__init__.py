"""What the bake knows of a level, for use in another engine."""

from defilade.tools.export.document import EXPORT_FORMAT, describe_level
from defilade.tools.export.files import EXPORT_SUFFIXES, write_export

__all__ = ["EXPORT_FORMAT", "EXPORT_SUFFIXES", "describe_level", "write_export"]
