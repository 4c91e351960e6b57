"""Calls, feedback and erasures."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    instant = sa.DateTime(timezone=True)
    op.create_table(
        "calls",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("time", instant, nullable=False, index=True),
        sa.Column("client", sa.Text, nullable=False),
        sa.Column("hook", sa.Text, nullable=False),
        sa.Column("hook_instance", sa.Text),
        sa.Column("user", sa.Text),
        sa.Column("patient", sa.Text, nullable=False, index=True),
        sa.Column("encounter", sa.Text),
        sa.Column("outcome", sa.Text, nullable=False),
        sa.Column("topic", sa.Text),
        sa.Column("indicator", sa.Text),
        sa.Column("risk", sa.Double),
        sa.Column("news2", sa.Integer),
        sa.Column("unusual", sa.Boolean),
        sa.Column("assessment", sa.JSON),
        sa.Column("card", sa.JSON),
    )
    op.create_table(
        "feedback",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("time", instant, nullable=False, index=True),
        sa.Column("client", sa.Text, nullable=False),
        sa.Column("card", sa.Text, nullable=False, index=True),
        sa.Column("outcome", sa.Text, nullable=False),
        sa.Column("acted", instant),
        sa.Column("reason", sa.Text),
        sa.Column("comment", sa.Text),
    )
    op.create_table(
        "erasures",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("time", instant, primary_key=True),
    )
