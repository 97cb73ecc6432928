"""The portfolio file, its members, the judging of their answers, and the journal of their runs."""
