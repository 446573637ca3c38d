"""A playtest as one HTML file, which fetches nothing and runs no script; and as a short summary."""

from defilade.tools.playtest.report.page import report_html
from defilade.tools.playtest.report.summaries import console_summary, report_markdown

__all__ = ["console_summary", "report_html", "report_markdown"]
