"""What a file says of itself: its title, its date and its language."""

from .facts import may_date_differ, with_facts

__all__ = ["may_date_differ", "with_facts"]
