"""Sites, orders and holds, derived from a level and overridden by its designer. No match is needed."""

from defilade.systems.retake.planning.level_plan import plan_retake
from defilade.systems.retake.planning.plan import Order, RetakePlan, Site, Way

__all__ = ["Order", "RetakePlan", "Site", "Way", "plan_retake"]
