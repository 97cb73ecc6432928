"""What the tests of the loaders share: a small ASlib folder, a loopback server and a comparison of scenarios."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pandas as pd

STATUS = "{ok, timeout, memout, presolved, crash}"
DESCRIPTION = """\
scenario_id: tiny
performance_measures: [runtime, score]
maximize: [false, true]
performance_type: [runtime, solution_quality]
algorithm_cutoff_time: 10
algorithm_cutoff_memory: ?
default_steps: [cheap]
feature_steps:
  cheap:
    provides: [size]
  deep:
    requires: [cheap]
    provides: [no]
"""
RUNS = """\
007,1,a,1,0.9,ok
007,1,b,2,0.1,crash
7,1,a,10,?,timeout
7,1,b,10,0.5,ok
'x, y',1,a,0,0,ok
"""


def arff(attributes, rows, key="instance_id"):
    declared = "".join(f"@ATTRIBUTE {line}\n" for line in [f"{key} STRING", "repetition NUMERIC", *attributes])
    return f"@RELATION r\n{declared}@DATA\n{rows}"


def runs_file(rows):
    return arff(["algorithm STRING", "runtime NUMERIC", "score NUMERIC", f"runstatus {STATUS}"], rows)


FILES = {
    "description.txt": DESCRIPTION,
    "algorithm_runs.arff": runs_file(RUNS),
    "feature_values.arff": arff(["size NUMERIC", "no {1, 2}"], '7,1,20,?\n"x, y",1,30,2\n007,1,10,1\n'),
    "feature_runstatus.arff": arff(
        [f"cheap {STATUS}", f"deep {STATUS}"], "007,1,ok,ok\n7,1,presolved,crash\n'x, y',1,ok,ok\n"
    ),
    "feature_costs.arff": arff(["deep NUMERIC", "cheap NUMERIC"], "007,1,2,0.5\n7,1,?,0.25\n'x, y',1,3,0\n"),
    "cv.arff": arff(["fold NUMERIC"], "'x, y',1,1\n7,1,2\n007,1,1\n007,2,2\n"),
}


def write_folder(folder, changes=None):
    """The small scenario; `changes` gives other texts for some files, or None to leave one out."""
    folder.mkdir(exist_ok=True)
    for name, text in (FILES | (changes or {})).items():
        if text is not None:
            (folder / name).write_bytes(text.encode())
    return folder


def assert_same(one, other):
    for name in ("maximize", "cutoff", "measure", "steps", "default_steps"):
        assert getattr(one, name) == getattr(other, name), name
    for name in ("performance", "features", "feature_costs", "presolved", "algorithm_features", "folds", "groups"):
        left, right = getattr(one, name), getattr(other, name)
        assert (left is None) == (right is None), name
        pd.testing.assert_frame_equal(
            pd.DataFrame(left), pd.DataFrame(right), check_column_type=False, check_index_type=False, rtol=1e-12
        )
    assert sorted(one.repetitions.to_numpy().tolist()) == sorted(other.repetitions.to_numpy().tolist())


@contextmanager
def serving(reply):
    """Serve on loopback, and yield the address. `reply(path)` gives the status, the body and maybe a false length."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body, *length = reply(self.path)
            self.send_response(status)
            self.send_header("Content-Length", str(length[0] if length else len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
