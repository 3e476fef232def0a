DROP INDEX tasks_queued;
CREATE INDEX tasks_in_lanes ON tasks (workspace, lacks_computer, labels, (not_before IS NOT NULL), queue_rank)
WHERE queue_rank IS NOT NULL AND (wants_computer IS NULL OR NOT lacks_computer);
