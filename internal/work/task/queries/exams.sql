-- name: insert_exam_run
INSERT INTO attempts (task, number, round, lease, holder, agent, actor, started_at, repo)
VALUES ($1, (SELECT -1 - COUNT(*) FROM attempts WHERE task = $1 AND number < 0), $2, $3, $4, $5, '', $6, $7)
RETURNING number;

-- name: end_exam_run
UPDATE attempts SET outcome = $2, detail = $3, ended_at = $4 WHERE task = $1 AND number < 0 AND outcome = 'running';

-- name: exam_runs
{attempt_columns} WHERE task = $1 AND number < 0 ORDER BY number DESC;

-- name: spent_on_exams
SELECT COALESCE(SUM(billed_usd), 0), COALESCE(SUM(billed_tokens), 0)
FROM attempts WHERE repo = $1 AND started_at >= $2 AND holder = $3 AND number < 0;

-- name: set_exam
INSERT INTO exams (task, exam_json) VALUES ($1, $2) ON CONFLICT (task) DO NOTHING;

-- name: exam
SELECT exam_json FROM exams WHERE task = $1;

-- name: delete_exam
DELETE FROM exams WHERE task = $1;
