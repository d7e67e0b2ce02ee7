-- A task's row is wide, so lists and charts are answered from indexes alone.

-- +goose Up
CREATE INDEX tasks_in_brief ON tasks (repo, seq, status, type, id, SUBSTR(title, 1, 200), SUBSTR(reason, 1, 200));
CREATE INDEX tasks_by_completion ON tasks (repo, completed_at, status);
CREATE INDEX tasks_by_author ON tasks (repo, status, origin, agent);
