-- CROSS JOIN makes SQLite, which has no statistics here, start from the table on the left.

-- name: finding_history
SELECT t.id, t.status, t.pull_request, t.proposal_json, t.created_at
FROM task_findings f CROSS JOIN tasks t
WHERE t.id = f.task AND t.repo = $1 AND f.fingerprint = $2
ORDER BY t.seq DESC LIMIT 1;

-- name: count_needless_attempts
SELECT COUNT(*) FROM attempts WHERE task = $1 AND outcome = 'obsolete';

-- name: count_runnable_findings
SELECT COUNT(*) FROM tasks t
WHERE t.repo = $1 AND t.status = 'pending' AND t.origin <> 'person' AND NOT t.builtin AND NOT t.held
  AND NOT EXISTS (SELECT 1 FROM task_dependencies d JOIN tasks n ON n.id = d.depends_on
                  WHERE d.task = t.id AND n.status NOT IN ('completed', 'proposed', 'accepted', 'obsolete'));

-- name: module_creations
SELECT created_at FROM tasks WHERE repo = $1 AND created_at > $2 AND module = $3 AND origin = 'finding' ORDER BY created_at;

-- name: count_unreviewed
SELECT COUNT(*) FROM tasks
WHERE repo = $1 AND status IN ('claimed', 'running', 'completed') AND origin <> 'person' AND agent <> 'builtin';

-- name: spent_since
SELECT COALESCE(SUM(billed_usd), 0), COALESCE(SUM(billed_tokens), 0)
FROM attempts WHERE repo = $1 AND started_at >= $2 AND ($3 = '' OR holder = $3);

-- name: spent_in_round
SELECT COALESCE(SUM(billed_usd), 0), COALESCE(SUM(billed_tokens), 0)
FROM attempts WHERE task = $1 AND round = $2;

-- name: set_pause
INSERT INTO pauses (repo, provider, kind, message, paused_at, resets_at) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (repo, provider) DO UPDATE SET kind = $3, message = $4, paused_at = $5, resets_at = $6;

-- name: pauses
SELECT provider, kind, message, paused_at, resets_at FROM pauses WHERE repo = $1 ORDER BY provider;

-- name: delete_pause
DELETE FROM pauses WHERE repo = $1 AND provider = $2;

-- name: insert_scan
INSERT INTO scans (repo, scanned_at, commit_id, defects, held_json) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (repo, scanned_at) DO UPDATE SET commit_id = $3, defects = $4, held_json = $5;

-- name: last_scan
SELECT scanned_at, commit_id, defects, held_json FROM scans WHERE repo = $1 ORDER BY scanned_at DESC LIMIT 1;
