"""A real SLURM of one node on loopback, with a partition of fake GPUs. It needs root."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

SEARCH_PATH = f"{os.environ['PATH']}:/usr/sbin"
CONFIGURATION = """\
ClusterName=mixpick
SlurmctldHost={host}
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/node.pid
MailProg=/bin/true
MpiDefault=none
# Containers have no cgroups to offer, and the node claims more than the machine has.
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
# There is no accounting, so finished jobs must stay visible to squeue.
MinJobAge=43200
GresTypes=gpu
NodeName={host} CPUs=16 RealMemory=128000 Gres=gpu:a100-80gb:2 Feature=fast
PartitionName=unwanted Nodes=ALL Default=YES State=DOWN
PartitionName=cores Nodes=ALL
PartitionName=cards Nodes=ALL
"""


def obstacle():
    """Why no cluster can start here, if none can."""
    if not all(
        shutil.which(name, path=SEARCH_PATH) for name in ("munged", "slurmctld", "slurmd", "sbatch")
    ):
        return "needs the packages munge, slurmctld, slurmd and slurm-client"
    if os.geteuid() != 0:
        return "a test cluster needs root"
    if not socket.gethostbyname(socket.gethostname()).startswith("127."):
        return "SLURM listens on the host name's address, which is not loopback here"
    return None


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up after {seconds} s"
        time.sleep(0.1)
    return found


def free_ports():
    with (
        socket.create_server(("127.0.0.1", 0)) as one,
        socket.create_server(("127.0.0.1", 0)) as two,
    ):
        return one.getsockname()[1], two.getsockname()[1]


class Cluster:
    def __init__(self, folder):
        self.environment = {"SLURM_CONF": f"{folder}/slurm.conf", "PATH": f"{folder}:{SEARCH_PATH}"}
        self.submitted = folder / "submitted"

    def call(self, *command):
        options = {"capture_output": True, "text": True, "check": False}
        return subprocess.run(command, env=os.environ | self.environment, **options).stdout.strip()

    def jobs(self):
        """What `scontrol show job` says of each job so far, oldest first."""
        lines = self.call("scontrol", "--oneliner", "show", "job").splitlines()
        jobs = [dict(word.split("=", 1) for word in line.split() if "=" in word) for line in lines]
        return sorted(filter(None, jobs), key=lambda job: int(job["JobId"]))


@contextmanager
def running_cluster():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))  # Short, for the socket.
        cluster = Cluster(folder)
        host = socket.gethostname().split(".")[0]
        (folder / "spool").mkdir()
        (folder / "slurm.conf").write_text(
            CONFIGURATION.format(host=host, ports=free_ports(), folder=folder)
        )
        # SLURM takes any character device for a GPU.
        (folder / "gres.conf").write_text(
            "".join(f"Name=gpu Type=a100-80gb File=/dev/{name}\n" for name in ("null", "zero"))
        )
        # The plugin calls srun without any SLURM_ variable.
        wrapper = f'#!/bin/sh\nSLURM_CONF={folder}/slurm.conf exec {shutil.which("srun")} "$@"\n'
        (folder / "srun").write_text(wrapper)
        (folder / "srun").chmod(0o755)
        # Without accounting, SLURM forgets a job's quality of service.
        noting = f'#!/bin/sh\necho "$@" >>{cluster.submitted}\nexec {shutil.which("sbatch")} "$@"\n'
        (folder / "sbatch").write_text(noting)
        (folder / "sbatch").chmod(0o755)
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))

        def daemon(*command):
            log = stack.enter_context((folder / f"{command[0]}.log").open("w"))
            environment = os.environ | cluster.environment
            process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
            stack.callback(process.wait, 60)
            stack.callback(process.terminate)

        files = {"socket": "socket", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
        daemon(
            "munged", "-Ff", *(f"--{option}={folder}/munge.{end}" for option, end in files.items())
        )
        wait_for((folder / "munge.socket").exists, 20)
        daemon("slurmctld", "-D")
        daemon("slurmd", "-D")
        wait_for(lambda: cluster.call("sinfo", "-h", "-p", "cards", "-o", "%t") == "idle", 60)
        stack.callback(wait_for, lambda: not cluster.call("squeue", "-h"), 90)
        stack.callback(cluster.call, "scancel", "--user=root")
        yield cluster
