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
WHERE n.id = d.depends_on AND n.repo = $1 AND n.status NOT IN ('completed', 'accepted')
ORDER BY n.seq;

-- name: count_before
SELECT COUNT(*) FROM tasks WHERE repo = $1 AND status = $2 AND seq < $3;

-- name: count_moments
SELECT COUNT(*) FROM moments WHERE task = $1 AND attempt = $2;

-- name: moments_page
SELECT batch_index, turns_json FROM moments WHERE task = $1 AND attempt = $2 ORDER BY batch_index LIMIT $3 OFFSET $4;

-- name: period
SELECT fixes.*, spend.*, (SELECT defects FROM scans WHERE repo = $1 AND scanned_at < $3 ORDER BY scanned_at DESC LIMIT 1)
FROM (SELECT COUNT(*) AS verified, COUNT(*) FILTER (WHERE status = 'accepted') AS accepted, COUNT(*) FILTER (WHERE status = 'rejected') AS rejected
      FROM tasks WHERE repo = $1 AND completed_at >= $2 AND completed_at < $3 AND status <> 'failed') fixes,
     (SELECT COALESCE(SUM(billed_usd), 0) AS usd, COALESCE(SUM(billed_tokens), 0) AS tokens
      FROM attempts WHERE repo = $1 AND started_at >= $2 AND started_at < $3) spend;

-- name: leased_progress
SELECT t.id || ' ' || t.status || ' ' || CAST(t.heartbeat_at AS TEXT) || ' ' || t.draft
       || ' ' || COALESCE((SELECT CAST(number AS TEXT) || outcome FROM attempts WHERE task = t.id ORDER BY number DESC LIMIT 1), '')
       || ' ' || COALESCE((SELECT CAST(batch_index AS TEXT) || ' ' || CAST(LENGTH(turns_json) AS TEXT) FROM moments
                           WHERE task = t.id ORDER BY attempt DESC, batch_index DESC LIMIT 1), '')
FROM tasks t WHERE t.repo = $1 AND t.status IN ('claimed', 'running') ORDER BY t.id;

-- name: latest_completion
SELECT COALESCE(MAX(completed_at), 0) FROM tasks WHERE repo = $1;
