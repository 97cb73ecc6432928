"""Opening the pickles of the first release. docs/model-file.md says what holds for them.

`paths` finds the classes that such a pickle names, `hook` notices old attributes, and `migration` turns them into
today's. Only the last imports a numerical library, and only an old pickle loads it.
"""
