"""Rules: `12b. ⏱×3 ⭐ text` in column 0, with every later line up to the next rule or heading."""

import re

from msgspec import Struct

from .markdown import Section

_RULE = re.compile(r"(\d{1,9}[a-z]?)\. ⏱\ufe0f?×(\d{1,9})\s*(⭐\ufe0f?)?\s*(.*)")


class Rule(Struct):
    id: str
    count: int
    starred: bool  # Only a star directly after the count makes a rule core.
    text: str
    line: int
    section: str

    def is_core(self, least_count: int) -> bool:
        return self.starred or self.count >= least_count


def split(section: Section) -> tuple[str, list[Rule]]:
    """A section's text before its first rule, and its rules."""
    preface: list[str] = []
    rules: list[Rule] = []
    heading = section.path[-1] if section.level > 1 else ""
    for block in section.blocks:
        for offset, line in enumerate(block.text.split("\n")):
            if not block.is_code and (found := _RULE.match(line)):
                rules.append(Rule(found[1], int(found[2]), bool(found[3]), found[4], block.line + offset, heading))
            elif rules:
                rules[-1].text += f"\n{line}"
            else:
                preface.append(line)
    return "\n".join(preface), rules
