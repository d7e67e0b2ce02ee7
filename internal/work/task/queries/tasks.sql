-- name: insert_task
INSERT INTO tasks (repo, id, seq, type, path, module, title, posture, origin, critical, held, spec_json,
                   created_at, status, builtin, base, target, project, source)
VALUES ($1, $2, (SELECT COALESCE(MAX(seq), 0) + 1 FROM tasks WHERE repo = $1),
        $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, 'pending', $13, $14, $15, $16, $17);

-- name: insert_finding
INSERT INTO task_findings (task, fingerprint) VALUES ($1, $2);

-- name: insert_dependency
INSERT INTO task_dependencies (task, depends_on) VALUES ($1, $2) ON CONFLICT DO NOTHING;

-- name: id_taken
SELECT COUNT(*) FROM tasks WHERE id = $1;

-- name: ids_like
-- The || keeps SQLite from choosing an index on repo over the one on id.
SELECT id FROM tasks WHERE repo || '' = $1 AND id >= $2 AND id < $2 || 'g' ORDER BY id LIMIT 5;

-- name: task_columns
SELECT t.id, t.seq, t.type, t.path, t.title, t.posture, t.origin, t.critical, t.held, t.spec_json, t.created_at,
       t.status, t.reason, t.builtin, t.agent, t.base, t.target, t.branch, t.commit_id, t.receipt_json,
       t.draft, t.draft_ready, t.round, t.lost_leases, t.conflicts, t.claimed_at, t.completed_at,
       t.lease, t.holder, t.actor, t.heartbeat_at, t.heartbeat_ms, t.reserved_usd, t.reserved_tokens, t.pull_request,
       t.account_json, t.proposal_json, t.project, t.source,
       (SELECT COUNT(*) FROM attempts a WHERE a.task = t.id AND a.number > 0 AND a.outcome NOT IN ('running', 'interrupted', 'lost')),
       (SELECT SUM(a.cost_usd) FROM attempts a WHERE a.task = t.id),
       (SELECT SUM(a.cost_usd) FROM attempts a WHERE a.task = t.id AND a.number < 0),
       COALESCE((SELECT string_agg(n.id || '=' || n.status, ' ' ORDER BY n.seq)
                 FROM task_dependencies d JOIN tasks n ON n.id = d.depends_on WHERE d.task = t.id), '')
FROM tasks t

-- name: task
{task_columns} WHERE t.repo = $1 AND t.id = $2;

-- name: tasks
{task_columns} WHERE t.repo = $1 ORDER BY t.seq;

-- name: tasks_in
{task_columns} WHERE t.repo = $1 AND t.status = $2 ORDER BY t.seq;

-- name: tasks_of
{task_columns} WHERE t.repo = $1 AND t.project = $2 ORDER BY t.seq;

-- name: followed
{task_columns} WHERE t.repo = $1 AND t.proposal_json <> 'null'
    AND t.status IN ('pending', 'claimed', 'running', 'completed', 'proposed', 'failed', 'blocked');

-- name: id_from
SELECT id FROM tasks WHERE repo = $1 AND source = $2;

-- name: update_task
UPDATE tasks
SET status = $2, reason = $3, builtin = $4, agent = $5, base = $6, target = $7, branch = $8, commit_id = $9,
    receipt_json = $10, draft = $11, draft_ready = $12, round = $13, lost_leases = $14, conflicts = $15,
    claimed_at = $16, completed_at = $17, lease = $18, holder = $19, actor = $20, heartbeat_at = $21,
    heartbeat_ms = $22, reserved_usd = $23, reserved_tokens = $24, pull_request = $25, account_json = $26,
    proposal_json = $27
WHERE id = $1;

-- name: set_spec
UPDATE tasks SET spec_json = $2 WHERE id = $1;

-- name: set_request
UPDATE tasks SET title = $2, path = $3, module = $4, spec_json = $5 WHERE id = $1;

-- name: set_source
UPDATE tasks SET source = $2 WHERE id = $1;

-- name: delete_dependencies
DELETE FROM task_dependencies WHERE task = $1;

-- name: delete_dependency
DELETE FROM task_dependencies WHERE task = $1 AND depends_on = $2;

-- name: dependants
SELECT task FROM task_dependencies WHERE depends_on = $1;

-- name: set_config
UPDATE tasks SET config_json = $2 WHERE id = $1;

-- name: config
SELECT config_json FROM tasks WHERE id = $1;

-- name: count_by_status
SELECT status, COUNT(*) FROM tasks WHERE repo = $1 GROUP BY status;

-- name: count_held
SELECT COUNT(*) FROM tasks WHERE repo = $1 AND status = 'pending' AND held;

-- name: insert_note
INSERT INTO notes (task, number, kind, body, commit_id, created_at)
VALUES ($1, (SELECT COUNT(*) + 1 FROM notes WHERE task = $1), $2, $3, $4, $5);

-- name: notes
SELECT n.task, t.title, n.kind, n.body FROM notes n JOIN tasks t ON t.id = n.task WHERE n.task = $1 ORDER BY n.number;

-- name: rejections_like
SELECT n.task, t.title, n.kind, n.body
FROM notes n CROSS JOIN tasks t
WHERE t.id = n.task AND t.repo = $1 AND t.id <> $2 AND n.kind = 'rejection' AND (t.type = $3 OR (t.path = $4 AND t.path <> ''))
ORDER BY t.path = $4 DESC, n.created_at DESC
LIMIT 10;

-- name: completed_beside
{task_columns} WHERE t.id IN (SELECT id FROM tasks WHERE repo = $1 AND path = NULLIF($2, '') AND status = 'completed'
                              UNION SELECT id FROM tasks WHERE repo = $1 AND project = NULLIF($3, '') AND status || '' = 'completed');

-- name: completed_batches
{task_columns} WHERE t.repo = $1 AND t.status = 'completed' AND t.spec_json LIKE '%"batch":true%';

-- name: count_open_dependants
WITH RECURSIVE above (id) AS (
    SELECT task FROM task_dependencies WHERE depends_on = $1
    UNION SELECT d.task FROM task_dependencies d JOIN above ON d.depends_on = above.id
)
SELECT COUNT(*) FROM above JOIN tasks t ON t.id = above.id WHERE t.status NOT IN ('accepted', 'rejected', 'cancelled', 'obsolete');
