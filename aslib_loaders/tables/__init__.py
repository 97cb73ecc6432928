"""Users' own tables of runs, features and ratings."""
