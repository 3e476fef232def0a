-- Outside the log. `digest` is a secret signed with the owner's token, so a copy of this table
-- opens nothing, and a new token ends every row.
CREATE TABLE sign_ins (
    digest text PRIMARY KEY,
    expires_at timestamptz NOT NULL
);
