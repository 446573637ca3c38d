"""Trained policies as trees, and what a policy observes."""

from defilade.systems.policies.layout import OBSERVATION_VERSION, columns, named_fields
from defilade.systems.policies.policy import Policy

__all__ = ["OBSERVATION_VERSION", "Policy", "columns", "named_fields"]
