-- With these, no step of a task reads the other tasks of its repository.

-- +goose Up
-- The default is the key of the one repository in a clone's own database.
ALTER TABLE attempts ADD COLUMN repo TEXT NOT NULL DEFAULT '.';
CREATE INDEX attempts_by_spend ON attempts (repo, started_at, holder, billed_usd, billed_tokens);
CREATE INDEX tasks_by_path ON tasks (repo, path, status);
CREATE INDEX task_dependencies_by_dependency ON task_dependencies (depends_on);
