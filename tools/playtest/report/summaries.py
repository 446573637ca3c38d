"""A playtest in a few lines: for the console, and in Markdown for a pull request."""

import re
from collections.abc import Iterator, Sequence
from textwrap import indent

from defilade.components.teams import ATTACKERS
from defilade.engine.wording import counted
from defilade.tools.playtest.comparing import compare, compare_findings, labels
from defilade.tools.playtest.examples import finding_command
from defilade.tools.playtest.level_changes import changed_objects
from defilade.tools.playtest.likeness import trust
from defilade.tools.playtest.report.wording import (
    BY_CHANCE,
    conditions,
    nothing_found,
    title,
    unexplored,
    why_it_holds,
)
from defilade.tools.playtest.results import Results

_MOST_FINDINGS = 5
_MOST_OBJECTS = 5
_MARKUP = re.compile(r"[\\`*_\[\]<>#|&~$]")
# A word joiner after each of these keeps a name from becoming a link, a mention or an emoji.
_LINKING = re.compile(r"(@|#|:(?=\S)|www(?=\.)|\bGH(?=-\d))", re.IGNORECASE)


def console_summary(results: Sequence[Results]) -> str:
    names, lines = labels(list(results)), []
    for name, each in zip(names, results, strict=True):
        lines.append(f"{name}: {counted(len(each.matches), 'match')}.")
        for number, finding in enumerate(each.findings[:_MOST_FINDINGS], 1):
            lines += [f"  {number}. {finding.message}", f"     Try: {finding.cure}"]
            lines.append(f"     {finding_command(each.variant, finding)}")
        lines += [f"  {line}" for line in (*_other_findings(each), *_figures(each))]
    if len(results) == 2:
        changes = [*_changes(*results), *map(str, compare(*results))]
        lines += [f"From {names[0]} to {names[1]}:", *(f"  {line}" for line in changes)]
    return "\n".join([*lines, *dict.fromkeys(trust(each.variant.settings) for each in results)])


def report_markdown(results: Sequence[Results], breaches: Sequence[str] = ()) -> str:
    """Of two versions, it gives what changed and then the second as it stands."""
    names, last = labels(list(results)), results[-1]
    alarms = [*breaches] + [
        f"{name}: {counted(len(each.failures), 'match')} failed."
        for name, each in zip(names, results, strict=True)
        if each.failures
    ]
    blocks = [f"## {_text(title(list(results)))}", _text(conditions(last))]
    blocks += [f"> **Failed:** {_text(alarm)}" for alarm in alarms]
    if len(results) == 2:
        rows = [["Mean of", *names, "Verdict"], ["---"] * 4]
        rows += [[c.measure, f"{c.before:.1f}", f"{c.after:.1f}", c.verdict] for c in compare(*results)]
        blocks += [f"### From {_text(names[0])} to {_text(names[1])}", _bullets(_changes(*results))]
        blocks.append("\n".join(f"| {' | '.join(map(_text, row))} |" for row in rows))
    blocks.append(f"### Findings in {_text(names[-1])}")
    for number, finding in enumerate(last.findings[:_MOST_FINDINGS], 1):
        blocks.append(f"{number}. **{finding.title}.** {_text(str(finding))}")
        blocks.append(indent(_code(finding_command(last.variant, finding)), "   ", lambda line: True))
    blocks += [*map(_text, _other_findings(last)), "### Results", _bullets(_figures(last))]
    blocks.append(_text(trust(last.variant.settings) + " Win rates are the bots', and not human balance."))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _other_findings(results: Results) -> Iterator[str]:
    if not results.findings:
        yield nothing_found(results)
    elif (rest := len(results.findings) - _MOST_FINDINGS) > 0:
        yield f"And {counted(rest, 'lesser finding')}, in the report."
    yield from filter(None, [unexplored(results)])


def _figures(results: Results) -> Iterator[str]:
    yield str(results.balance)
    for site, balance in results.balance_by_site.items():
        yield f"Site {site}: {balance} {why_it_holds(results, ATTACKERS, site)}".strip()
    contact = "never" if results.first_contact is None else f"{results.first_contact:.1f} s"
    cover, stuck = results.cover_used.share, len(results.stuck)
    yield f"First contact: {contact}. Cover used: {cover:.0%}. Stuck bots: {stuck:,}."


def _changes(first: Results, second: Results) -> Iterator[str]:
    if objects := changed_objects(first.variant.level.imported, second.variant.level.imported):
        named, rest = (
            [f"{each.path} ({each})" for each in objects[:_MOST_OBJECTS]],
            len(objects) - _MOST_OBJECTS,
        )
        yield f"Objects: {', '.join(named)}{f' and {rest:,} more' * (rest > 0)}."
    fates = compare_findings(first, second)
    for fate in ("went", "came"):
        yield from (f"{fate.title()}: {finding.message}" for finding in fates[fate])
    if not (fates["went"] or fates["came"]):
        yield "No finding went or came."
    else:
        yield BY_CHANCE


def _bullets(lines: Iterator[str]) -> str:
    return "\n".join(f"- {_text(line)}" for line in lines)


def _text(text: str) -> str:
    """On one line, and with nothing left in it that Markdown or a forge would act on."""
    line = _MARKUP.sub(r"\\\g<0>", " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split()))
    return _LINKING.sub(r"\1&#8288;", line)


def _code(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}sh\n{text}\n{fence}"
