import pytest


@pytest.fixture
def file(tmp_path):
    """Save a text as the next of table0.csv, table1.csv and so on."""

    def write(text):
        path = tmp_path / f"table{len(list(tmp_path.iterdir()))}.csv"
        path.write_text(text)
        return path

    return write
