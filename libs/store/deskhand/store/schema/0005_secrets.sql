-- Not a projection: a value must be able to go for good, so it is never in the log.
CREATE TABLE secret_values (
    workspace text NOT NULL,
    name text NOT NULL,
    sites text[] NOT NULL,
    sealed bytea NOT NULL,  -- A nonce, then AES-GCM bound to the three columns above.
    PRIMARY KEY (workspace, name)
);
