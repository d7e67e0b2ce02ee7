-- +goose Up
-- Every task is read with the count and the cost of its attempts, whose rows are wide.
CREATE INDEX attempts_in_sum ON attempts (task, number, outcome, cost_usd);
