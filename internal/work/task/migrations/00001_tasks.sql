-- The SQL here and in ../queries suits both SQLite and PostgreSQL. Times are
-- Unix milliseconds, with 0 for never. Columns named *_json hold JSON.

-- +goose Up
CREATE TABLE tasks (
    id           TEXT PRIMARY KEY,
    repo         TEXT NOT NULL,
    seq          BIGINT NOT NULL,
    type         TEXT NOT NULL,
    path         TEXT NOT NULL,
    module       TEXT NOT NULL,
    title        TEXT NOT NULL,
    posture      TEXT NOT NULL,
    origin       TEXT NOT NULL,
    critical     BOOLEAN NOT NULL,
    held         BOOLEAN NOT NULL,
    project      TEXT NOT NULL,
    source       TEXT NOT NULL,
    spec_json    TEXT NOT NULL,
    created_at   BIGINT NOT NULL,

    status       TEXT NOT NULL,
    reason       TEXT NOT NULL DEFAULT '',
    builtin      BOOLEAN NOT NULL,
    agent        TEXT NOT NULL DEFAULT '',
    base         TEXT NOT NULL,
    target       TEXT NOT NULL,
    branch       TEXT NOT NULL DEFAULT '',
    commit_id    TEXT NOT NULL DEFAULT '',
    receipt_json TEXT NOT NULL DEFAULT 'null',
    pull_request TEXT NOT NULL DEFAULT '',
    draft        TEXT NOT NULL DEFAULT '',
    draft_ready  BOOLEAN NOT NULL DEFAULT FALSE,
    round        INTEGER NOT NULL DEFAULT 1,
    lost_leases  INTEGER NOT NULL DEFAULT 0,
    conflicts    INTEGER NOT NULL DEFAULT 0,
    claimed_at   BIGINT NOT NULL DEFAULT 0,
    completed_at BIGINT NOT NULL DEFAULT 0,

    -- The latest lease, which is in force while the task is claimed or running.
    lease           INTEGER NOT NULL DEFAULT 0,
    holder          TEXT NOT NULL DEFAULT '',
    actor           TEXT NOT NULL DEFAULT '',
    config_json     TEXT NOT NULL DEFAULT 'null',
    heartbeat_at    BIGINT NOT NULL DEFAULT 0,
    heartbeat_ms    BIGINT NOT NULL DEFAULT 0,
    reserved_usd    DOUBLE PRECISION NOT NULL DEFAULT 0,
    reserved_tokens BIGINT NOT NULL DEFAULT 0,

    UNIQUE (repo, seq)
);
CREATE INDEX tasks_by_status ON tasks (repo, status, seq);
CREATE INDEX tasks_by_project ON tasks (repo, project, seq);
CREATE INDEX tasks_by_source ON tasks (repo, source);
CREATE INDEX tasks_by_age ON tasks (repo, created_at);

CREATE TABLE task_findings (
    task        TEXT NOT NULL REFERENCES tasks,
    fingerprint TEXT NOT NULL,
    PRIMARY KEY (task, fingerprint)
);
CREATE INDEX task_findings_by_fingerprint ON task_findings (fingerprint);

CREATE TABLE task_dependencies (
    task       TEXT NOT NULL REFERENCES tasks,
    depends_on TEXT NOT NULL REFERENCES tasks,
    PRIMARY KEY (task, depends_on)
);

CREATE TABLE notes (
    task       TEXT NOT NULL REFERENCES tasks,
    number     INTEGER NOT NULL,
    kind       TEXT NOT NULL,
    body       TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (task, number)
);

CREATE TABLE attempts (
    task         TEXT NOT NULL REFERENCES tasks,
    number       INTEGER NOT NULL,
    round        INTEGER NOT NULL,
    lease        INTEGER NOT NULL,
    holder       TEXT NOT NULL,
    agent        TEXT NOT NULL,
    actor        TEXT NOT NULL,
    outcome      TEXT NOT NULL DEFAULT 'running',
    detail       TEXT NOT NULL DEFAULT '',
    commit_id    TEXT NOT NULL DEFAULT '',
    receipt_json TEXT NOT NULL DEFAULT 'null',
    cost_usd     DOUBLE PRECISION,
    tokens       BIGINT NOT NULL DEFAULT 0,
    -- What the attempt counts for against the budgets.
    billed_usd    DOUBLE PRECISION NOT NULL DEFAULT 0,
    billed_tokens BIGINT NOT NULL DEFAULT 0,
    started_at   BIGINT NOT NULL,
    ended_at     BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (task, number)
);
CREATE INDEX attempts_by_age ON attempts (started_at);

CREATE TABLE moments (
    task        TEXT NOT NULL,
    attempt     INTEGER NOT NULL,
    batch_index INTEGER NOT NULL,
    turns_json  TEXT NOT NULL,
    PRIMARY KEY (task, attempt, batch_index),
    FOREIGN KEY (task, attempt) REFERENCES attempts
);

CREATE TABLE actors (
    repo           TEXT NOT NULL,
    id             TEXT NOT NULL,
    posture        TEXT NOT NULL,
    energy         DOUBLE PRECISION NOT NULL DEFAULT 0.5,
    dead           BOOLEAN NOT NULL DEFAULT FALSE,
    cwd            TEXT NOT NULL DEFAULT '',
    last_action    TEXT NOT NULL DEFAULT '',
    last_heartbeat BIGINT NOT NULL,
    PRIMARY KEY (repo, id)
);

CREATE TABLE pauses (
    repo      TEXT NOT NULL,
    provider  TEXT NOT NULL,
    kind      TEXT NOT NULL,
    message   TEXT NOT NULL,
    paused_at BIGINT NOT NULL,
    resets_at BIGINT NOT NULL,
    PRIMARY KEY (repo, provider)
);

CREATE TABLE scans (
    repo       TEXT NOT NULL,
    scanned_at BIGINT NOT NULL,
    commit_id  TEXT NOT NULL,
    defects    INTEGER NOT NULL,
    held_json  TEXT NOT NULL,
    PRIMARY KEY (repo, scanned_at)
);
