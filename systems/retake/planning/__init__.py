"""Sites, orders and holds, derived from a level and overridden by its designer. No match is needed."""

from defilade.systems.retake.planning.level_plan import plan_retake
from defilade.systems.retake.planning.plan import Approach, RetakePlan, Site, Way

Order = Approach  # its released name

__all__ = ["Order", "RetakePlan", "Site", "Way", "plan_retake"]
