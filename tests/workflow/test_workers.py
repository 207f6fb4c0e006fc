import subprocess
import sys

MANY_SHORT_JOBS = """
import os, sys
from concurrent.futures import ThreadPoolExecutor
from mixpick.study import workers

sys.setswitchinterval(1e-6)
workers.run = os.getpriority  # Any quick function of two arguments, which a fork can import.
with ThreadPoolExecutor(16) as threads:
    print(sum(threads.map(workers.run_forked, [os.PRIO_PROCESS] * 400, [0] * 400)))
print(workers.run_forked("no", "numbers"))
"""


def test_jobs_that_end_while_others_start_keep_their_exit_codes():
    done = subprocess.run([sys.executable, "-c", MANY_SHORT_JOBS], capture_output=True, text=True)
    assert done.stdout.split() == ["400", "False"], done.stderr
