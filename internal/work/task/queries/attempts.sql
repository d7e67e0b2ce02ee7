-- name: insert_attempt
INSERT INTO attempts (task, number, round, lease, holder, agent, actor, started_at, repo)
VALUES ($1, (SELECT COUNT(*) + 1 FROM attempts WHERE task = $1 AND number > 0), $2, $3, $4, $5, $6, $7, $8)
RETURNING number;

-- name: attempt_columns
SELECT number, ABS(number), round, agent, actor, outcome, detail, commit_id, receipt_json, cost_usd, tokens, started_at, ended_at
FROM attempts

-- name: attempts
{attempt_columns} WHERE task = $1 AND number > 0 ORDER BY number;

-- name: count_made_for
SELECT COUNT(*) FROM attempts a JOIN tasks t ON t.id = a.task WHERE t.repo = $1 AND t.project = $2 AND a.commit_id = $3;

-- name: set_attempt_spend
UPDATE attempts SET cost_usd = $3, tokens = $4, billed_usd = $5, billed_tokens = $6 WHERE task = $1 AND number = $2;

-- name: set_attempt_commit
UPDATE attempts SET commit_id = $2 WHERE task = $1 AND number > 0 AND outcome = 'running';

-- name: end_attempt
UPDATE attempts SET outcome = $2, detail = $3, receipt_json = $4, ended_at = $5 WHERE task = $1 AND number > 0 AND outcome = 'running';

-- name: set_moment
INSERT INTO moments (task, attempt, batch_index, turns_json) VALUES ($1, $2, $3, $4)
ON CONFLICT (task, attempt, batch_index) DO UPDATE SET turns_json = $4;

-- name: enlist_actor
INSERT INTO actors (repo, id, posture, last_heartbeat) VALUES ($1, $2, $3, $4)
ON CONFLICT (repo, id) DO UPDATE SET dead = FALSE, cwd = '', last_action = '', last_heartbeat = $4;

-- name: actors
SELECT id, posture, energy, dead, cwd, last_action, last_heartbeat FROM actors WHERE repo = $1 ORDER BY id;

-- name: beat_actor
UPDATE actors SET last_heartbeat = $3 WHERE repo = $1 AND id = $2;

-- name: move_actor
UPDATE actors SET cwd = $3, last_action = COALESCE(NULLIF($4, ''), last_action) WHERE repo = $1 AND id = $2;

-- name: bury_actor
UPDATE actors SET dead = TRUE WHERE repo = $1 AND id = $2;

-- name: score_actor
UPDATE actors SET energy = energy + ($3 - energy) / 5 WHERE repo = $1 AND id = $2;
