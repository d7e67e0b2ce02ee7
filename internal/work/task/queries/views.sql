-- In these queries $2 and $3 hold the statuses and the types that are wanted,
-- each between commas, or nothing for all.

-- name: count_matching
SELECT COUNT(*) FROM tasks
WHERE repo = $1 AND ($2 = '' OR REPLACE($2, ',' || status || ',', '') <> $2) AND ($3 = '' OR REPLACE($3, ',' || UPPER(type) || ',', '') <> $3);

-- name: page_of
{task_columns} WHERE t.repo = $1 AND t.seq IN (
    SELECT seq FROM tasks
    WHERE repo = $1 AND ($2 = '' OR REPLACE($2, ',' || status || ',', '') <> $2) AND ($3 = '' OR REPLACE($3, ',' || UPPER(type) || ',', '') <> $3)

-- name: newest_page
{page_of} ORDER BY seq DESC LIMIT $4 OFFSET $5) ORDER BY t.seq DESC;

-- name: oldest_page
{page_of} ORDER BY seq LIMIT $4 OFFSET $5) ORDER BY t.seq;

-- name: newest_seqs
SELECT seq FROM tasks
WHERE repo = $1 AND ($2 = '' OR REPLACE($2, ',' || status || ',', '') <> $2) AND ($3 = '' OR REPLACE($3, ',' || UPPER(type) || ',', '') <> $3)
ORDER BY seq DESC LIMIT $4;

-- name: matching_between
{task_columns}
WHERE repo = $1 AND ($2 = '' OR REPLACE($2, ',' || status || ',', '') <> $2) AND ($3 = '' OR REPLACE($3, ',' || UPPER(type) || ',', '') <> $3)
    AND seq BETWEEN $4 AND $5
ORDER BY seq;

-- name: briefs
SELECT id, status, SUBSTR(title, 1, 200), SUBSTR(reason, 1, 200)
FROM tasks
WHERE repo = $1 AND ($2 = '' OR REPLACE($2, ',' || status || ',', '') <> $2) AND ($3 = '' OR REPLACE($3, ',' || UPPER(type) || ',', '') <> $3)
ORDER BY seq DESC LIMIT $4;

-- name: whole_texts
SELECT title, reason FROM tasks WHERE id = $1;

-- name: unmet_dependencies
SELECT d.task, n.id || '=' || n.status
FROM task_dependencies d CROSS JOIN tasks n
WHERE n.id = d.depends_on AND n.repo = $1 AND n.status NOT IN ('completed', 'proposed', 'accepted', 'obsolete')
ORDER BY n.seq;

-- name: count_in_status
SELECT COUNT(*) FROM tasks WHERE repo = $1 AND status = $2;

-- name: count_moments
SELECT COUNT(*) FROM moments WHERE task = $1 AND attempt = $2;

-- name: moments_page
SELECT batch_index, turns_json FROM moments WHERE task = $1 AND attempt = $2 ORDER BY batch_index LIMIT $3 OFFSET $4;

-- name: period
-- A task that failed has a time of completion too, and keeps it when it is cancelled.
SELECT fixes.*, spend.*
FROM (SELECT COUNT(*) AS verified, COUNT(*) FILTER (WHERE status = 'accepted') AS accepted, COUNT(*) FILTER (WHERE status = 'rejected') AS rejected
      FROM tasks WHERE repo = $1 AND completed_at >= $2 AND completed_at < $3 AND status <> 'failed'
        AND (status <> 'cancelled' OR receipt_json LIKE '%"passed":true%')) fixes,
     (SELECT COALESCE(SUM(billed_usd), 0) AS usd, COALESCE(SUM(billed_tokens), 0) AS tokens
      FROM attempts WHERE repo = $1 AND started_at >= $2 AND started_at < $3) spend;

-- name: open_defects
SELECT s.defects - COALESCE((SELECT SUM(r.defects) FROM repairs r WHERE r.repo = $1 AND r.landed_at > s.scanned_at AND r.landed_at < $2), 0)
FROM scans s WHERE s.repo = $1 AND s.scanned_at < $2 ORDER BY s.scanned_at DESC LIMIT 1;

-- name: waiting
SELECT t.id, t.seq, t.title, t.status, t.agent, t.commit_id, t.lease, t.completed_at, t.receipt_json,
       (SELECT SUM(a.cost_usd) FROM attempts a WHERE a.task = t.id),
       COALESCE((SELECT string_agg(n.id || '=' || n.status, ' ' ORDER BY n.seq)
                 FROM task_dependencies d JOIN tasks n ON n.id = d.depends_on WHERE d.task = t.id), '')
FROM tasks t WHERE t.repo = $1 AND t.status = 'completed' ORDER BY t.seq LIMIT $2;

-- name: insert_repair
INSERT INTO repairs (task, repo, landed_at, defects) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING;

-- name: last_revision
SELECT body, commit_id FROM notes WHERE task = $1 AND kind IN ('revision', 'feedback') ORDER BY number DESC LIMIT 1;

-- name: task_for_finding
SELECT t.id, t.status, t.title, t.reason
FROM task_findings f CROSS JOIN tasks t
WHERE t.id = f.task AND t.repo = $1 AND f.fingerprint = $2
ORDER BY t.seq DESC LIMIT 1;

-- name: leased_progress
SELECT t.id || ' ' || t.status || ' ' || CAST(t.heartbeat_at AS TEXT) || ' ' || t.draft
       || ' ' || COALESCE((SELECT CAST(number AS TEXT) || outcome FROM attempts WHERE task = t.id ORDER BY number DESC LIMIT 1), '')
       || ' ' || COALESCE((SELECT CAST(batch_index AS TEXT) || ' ' || CAST(LENGTH(turns_json) AS TEXT) FROM moments
                           WHERE task = t.id ORDER BY attempt DESC, batch_index DESC LIMIT 1), '')
FROM tasks t WHERE t.repo = $1 AND t.status IN ('claimed', 'running') ORDER BY t.id;

-- name: latest_completion
SELECT COALESCE(MAX(completed_at), 0) FROM tasks WHERE repo = $1;
