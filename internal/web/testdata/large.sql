-- Ten thousand tasks over thirty days, with one attempt and ten moments each.
-- :now is the time in Unix milliseconds, and :commit a commit with a parent.
CREATE TEMP TABLE numbers AS
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10000)
SELECT i, printf('%08x', (i * 2654435761) % 4294967296) AS id, :now - (10000 - i) * 259000 AS at,
       CASE WHEN i > 9995 THEN 'running' WHEN i % 50 = 0 THEN 'completed' WHEN i % 20 = 1 THEN 'pending'
            WHEN i % 20 = 2 THEN 'failed' WHEN i % 10 = 3 THEN 'rejected' ELSE 'accepted' END AS status,
       json_object('passed', json('true'), 'base', :commit, 'head', :commit, 'warnings', json('[]'), 'gates',
           json((SELECT json_group_array(json_object('name', value, 'result', 'pass', 'detail', 'the gate looked at the change, and found nothing against it'))
            FROM json_each('["change","scope","resolved","regressions","tamper","acceptance","commands"]')))) AS receipt
FROM n;

INSERT INTO tasks (id, repo, seq, type, path, module, title, posture, origin, critical, held, project, source, spec_json, created_at,
                   status, reason, builtin, agent, base, target, commit_id, receipt_json, claimed_at, completed_at, lease, holder, actor,
                   config_json, heartbeat_at, heartbeat_ms)
SELECT id, '.', i, 'DOC_LINK_INTEGRITY', 'docs/page' || i || '.md', 'docs', 'Repair the dead link in docs/page' || i || '.md', 'fixer', 'finding', FALSE, FALSE, '', '',
       json_object('instructions', printf('%.400c', 'x'), 'findings', json_array(json_object('id', id, 'type', 'DOC_LINK_INTEGRITY', 'tier', 'defect',
           'signal', 'degraded', 'path', 'docs/page' || i || '.md', 'line', 3, 'message', 'the link to guide.md leads nowhere'))),
       at, status, CASE status WHEN 'failed' THEN 'its retries are spent' WHEN 'rejected' THEN 'link to the guide instead' ELSE '' END,
       FALSE, 'claude', :commit, 'refs/heads/main', :commit, receipt, at, CASE WHEN status IN ('pending', 'running') THEN 0 ELSE at END,
       1, 'elsewhere', 'fixer-' || (i % 5 + 1), json_object('padding', printf('%.600c', 'x')), :now, 3600000
FROM numbers;

INSERT INTO task_dependencies SELECT a.id, b.id FROM numbers a JOIN tasks b ON b.repo = '.' AND b.seq = a.i - 1 WHERE a.i % 25 = 11;

INSERT INTO attempts (task, number, round, lease, holder, agent, actor, outcome, commit_id, receipt_json, cost_usd, tokens, billed_usd, started_at, ended_at)
SELECT id, 1, 1, 1, 'elsewhere', 'claude', 'fixer-1', IIF(status = 'running', 'running', 'completed'), :commit, receipt, 0.04, 9000, 0.04, at, at + 60000 FROM numbers;

INSERT INTO moments
SELECT numbers.id, 1, batch.value, json_array(
    json_object('kind', 'thinking', 'text', 'The link names a page that was renamed, so the history should say where it went.'),
    json_object('kind', 'tool_use', 'tool', 'Bash', 'text', 'git log --follow --name-status -- docs/guide.md'),
    json_object('kind', 'tool_result', 'text', 'R100 docs/guide.md docs/handbook.md'),
    json_object('kind', 'tool_use', 'tool', 'Edit', 'text', 'docs/index.md'),
    json_object('kind', 'text', 'text', 'The link now leads to the handbook.'))
FROM numbers, json_each('[0,1,2,3,4,5,6,7,8,9]') batch;

INSERT INTO actors (repo, id, posture, cwd, last_action, last_heartbeat) SELECT '.', 'fixer-' || i, 'fixer', 'docs', 'Edit: docs/index.md', :now FROM numbers WHERE i <= 5;

INSERT INTO scans SELECT '.', at, :commit, (10000 - i) / 40, '[]' FROM numbers WHERE i % 10 = 0;
