ALTER TABLE sign_ins
    ADD holder text,  -- The id of a named token. Null is the owner.
    ADD is_invitation boolean NOT NULL DEFAULT false;

CREATE INDEX tokens_by_digest ON records ((state ->> 'digest')) WHERE kind = 'token';
