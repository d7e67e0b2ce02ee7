-- +goose Up
-- A task's row is wide, so lists and charts are answered from indexes alone.
CREATE INDEX tasks_in_brief ON tasks (repo, seq, status, type, id, SUBSTR(title, 1, 200), SUBSTR(reason, 1, 200));
CREATE INDEX tasks_by_completion ON tasks (repo, completed_at, status);
CREATE INDEX tasks_by_author ON tasks (repo, status, origin, agent);

-- With these, no step of a task reads the other tasks of its repository. The
-- default is the key of the one repository in a clone's own database.
ALTER TABLE attempts ADD COLUMN repo TEXT NOT NULL DEFAULT '.';
DROP INDEX attempts_by_age;
CREATE INDEX attempts_by_spend ON attempts (repo, started_at, holder, billed_usd, billed_tokens);
CREATE INDEX tasks_by_path ON tasks (repo, path, status);
CREATE INDEX task_dependencies_by_dependency ON task_dependencies (depends_on);
