"""Alembic's entry point. It runs inside the writer's transaction, so a migration is atomic."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
