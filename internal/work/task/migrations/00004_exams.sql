-- +goose Up
-- A task's exam is kept apart from its row, which its agent can read.
-- An examiner's runs are rows of attempts, so that every budget counts them, with numbers from -1 down.
CREATE TABLE exams (
    task      TEXT PRIMARY KEY REFERENCES tasks,
    exam_json TEXT NOT NULL
);
