"""Beliefs, from evidence: contacts, the radio, the team's reports, targets and possible positions."""
