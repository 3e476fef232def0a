"""Notes what a routine needs to know of each input, whether a model's or a person's."""
