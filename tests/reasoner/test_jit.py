import subprocess
import sys

CALLER = """
from reasoner.jit import kernel
from sums.callee import step

@kernel
def twice(x):
    return step(step(x))
"""
CALLEE = "from reasoner.jit import inner\n\n@inner\ndef step(x):\n    return x + {}\n"


def test_the_cache_is_used_until_a_callee_in_another_file_changes(tmp_path):
    def run():
        script = "from sums.caller import twice; print(twice(0), len(twice.stats.cache_hits))"
        return subprocess.check_output([sys.executable, "-B", "-c", script], cwd=tmp_path, text=True).split()

    (package := tmp_path / "sums").mkdir()
    (package / "caller.py").write_text(CALLER)
    (package / "callee.py").write_text(CALLEE.format(1))
    assert [run(), run()] == [["2", "0"], ["2", "1"]]
    (package / "callee.py").write_text(CALLEE.format(5))
    assert run() == ["10", "0"]
