-- The actor whose program holds the computer until person_until. NULL if the hold is a person's.
ALTER TABLE computers ADD client text;
