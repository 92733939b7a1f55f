"""Who may borrow."""

from dataclasses import dataclass

LOAN_LIMITS = {"child": 3, "adult": 8}


@dataclass(frozen=True)
class Member:
    card: str
    plan: str
    books_out: int = 0
    suspended: bool = False


def loan_limit(member: Member) -> int:
    """The most books that a member may have out at once."""
    return LOAN_LIMITS[member.plan]


def may_borrow(member: Member) -> bool:
    """Whether the member may take out one more book."""
    if member.suspended:
        return False
    return member.books_out <= loan_limit(member)
