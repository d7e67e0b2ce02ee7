-- +goose Up
-- The commit that a person sent back with a note.
ALTER TABLE notes ADD COLUMN commit_id TEXT NOT NULL DEFAULT '';

-- How many defects a landing repaired, which the history takes off the count of the scan before it.
CREATE TABLE repairs (
    task      TEXT PRIMARY KEY REFERENCES tasks,
    repo      TEXT NOT NULL,
    landed_at BIGINT NOT NULL,
    defects   INTEGER NOT NULL
);
CREATE INDEX repairs_by_age ON repairs (repo, landed_at, defects);
