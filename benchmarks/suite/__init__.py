"""The benchmark suite, by which every change to the models is judged."""
