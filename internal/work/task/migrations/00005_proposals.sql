-- +goose Up
-- Where a task's pull request is, and what has been pushed to it.
ALTER TABLE tasks ADD COLUMN proposal_json TEXT NOT NULL DEFAULT 'null';
