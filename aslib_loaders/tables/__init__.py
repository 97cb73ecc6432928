"""Users' own tables. A recogniser in `formats` proposes a `Reading`, `runs` applies it, and `judging` checks it."""
