"""Feedback on cards, and when it keeps a later card away."""

from datetime import UTC, datetime
from hashlib import sha256

import msgspec

from cds_hooks.audit.records import Call, Dismissal, Feedback
from cds_hooks.cards import topics
from cds_hooks.protocol import CardFeedback, Override

LONGEST_TEXT = 10_000
ROUNDING = 1e-6  # replicas' arithmetic can differ by this much


def feedback_record(given: CardFeedback, client: str) -> Feedback:
    override = given.override_reason or given.override_reasons or Override()
    reason, comment = (
        text and text[:LONGEST_TEXT].replace("\0", "")  # PostgreSQL cannot store that character
        for text in (override.code, override.user_comment)
    )
    card = given.card.lower()
    act = [client, card, given.outcome, given.outcome_timestamp, reason, comment]
    return Feedback(
        id=sha256(msgspec.json.encode(act)).hexdigest(),
        time=datetime.now(UTC),
        client=client,
        card=card,
        outcome=given.outcome,
        acted=given.outcome_timestamp,
        reason=reason,
        comment=comment,
    )


def hides(dismissed: Dismissal, call: Call) -> bool:
    """Only a card with nothing new: no higher risk, even within a band, and no further warning."""
    topic = call.topic or ""
    if not topics.covers(dismissed.topic, topic):
        return False
    risen = (call.risk or 0) > (dismissed.risk or 0) + ROUNDING
    sicker = "News2" in topic and (call.news2 or 0) > (dismissed.news2 or 0)
    return not (risen or sicker or (call.unusual and not dismissed.unusual))
