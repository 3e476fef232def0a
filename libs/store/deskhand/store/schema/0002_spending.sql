-- Projections. Migrating rebuilds them all from the log, which fills these.

-- A task adds to one of several shards, so that appends do not queue on a row and a day's sum stays short.
CREATE TABLE spending (
    day date NOT NULL,  -- By UTC.
    shard smallint NOT NULL,
    role text NOT NULL,
    model text NOT NULL,
    input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    model_calls bigint NOT NULL,
    usd numeric NOT NULL,  -- Exact, so that the order of adding does not matter.
    cache_read_tokens bigint NOT NULL,
    cache_write_tokens bigint NOT NULL,
    PRIMARY KEY (day, shard, role, model)
) WITH (fillfactor = 50);

ALTER TABLE tasks
    ADD spare_since timestamptz,  -- Null unless its sandbox only shows a preview, or is being given up.
    ADD shows_preview boolean NOT NULL DEFAULT false;
CREATE INDEX tasks_with_spare_desktop ON tasks (spare_since) WHERE spare_since IS NOT NULL;

-- Outside the log. `endpoint` is a hash of a model's name and its server's address.

CREATE UNLOGGED TABLE rate_limits (
    endpoint text PRIMARY KEY,
    until timestamptz NOT NULL,
    last_return timestamptz NOT NULL  -- The latest time at which a held call was told to come back.
);

-- One row for each call that is under way or in line, where a model caps its calls at once.
CREATE UNLOGGED TABLE places (
    id text PRIMARY KEY,
    endpoint text NOT NULL,
    ticket bigint GENERATED ALWAYS AS IDENTITY,
    expires_at timestamptz NOT NULL
) WITH (fillfactor = 50);
