"""A playtest as one HTML file, which fetches nothing and runs no script."""

from defilade.tools.playtest.report.page import report_html

__all__ = ["report_html"]
