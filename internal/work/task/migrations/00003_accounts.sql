-- +goose Up
-- What the author of a task's draft said of it, and how it worked.
ALTER TABLE tasks ADD COLUMN account_json TEXT NOT NULL DEFAULT '{}';
