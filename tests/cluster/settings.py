"""The configuration files of a test cluster."""

import os
import re
import socket
import stat
from pathlib import Path
from typing import NamedTuple

NAME = "lab"

NODES = {
    "hpc1": "CPUs=64 RealMemory=1048576",
    "hpc2": "CPUs=64 RealMemory=1048576",
    "thin1": "CPUs=16 RealMemory=93184",
    "gpu1": "CPUs=24 RealMemory=191488 Gres=gpu:titanrtx:4",
}

GPU_WEIGHTS = "CPU=3801.0,Mem=502246.0T,GRES/gpu=22807.0,GRES/gpu:titanrtx=22807.0"

PARTITIONS = f"""
    PartitionName=compute Nodes=hpc[1-2] Default=YES
    PartitionName=thin Nodes=thin1 TRESBillingWeights="CPU=1000.0,Mem=182044.0T"
    PartitionName=gpu Nodes=gpu1 TRESBillingWeights="{GPU_WEIGHTS}"
    PartitionName=paid Nodes=hpc[1-2] AllowAccounts=paid TRESBillingWeights="cpu=0"
"""

POLICY = """
    AccountingStorageEnforce=associations,limits,qos
    AccountingStorageTRES=gres/gpu,gres/gpu:titanrtx
    PriorityType=priority/multifactor
    PriorityFlags=MAX_TRES
    PriorityCalcPeriod=1
    PriorityDecayHalfLife=0
    PriorityUsageResetPeriod=NONE
    SelectType=select/cons_tres
    SelectTypeParameters=CR_Core_Memory
    DefMemPerCPU=1024
    GresTypes=gpu
"""

# Four pretend nodes on one machine, with no cgroups, that react as fast as Slurm can.
PRETENCE = """
    SlurmdParameters=config_overrides
    ProctrackType=proctrack/linuxproc
    TaskPlugin=task/none
    MpiDefault=none
    MailProg=/bin/true
    ReturnToService=2
    SchedulerParameters=sched_interval=1,batch_sched_delay=0,bf_interval=5
    KillWait=2
"""

LISTENERS = ["slurmdbd", "slurmctld", "slurmrestd", *(f"slurmd-{node}" for node in NODES)]


class Place(NamedTuple):
    """Where a cluster keeps its files, and the first of its ports."""

    folder: Path
    first_port: int


def port_of(daemon: str, first_port: int) -> int:
    return first_port + 1 + LISTENERS.index(daemon)


def merge(*texts: str) -> str:
    """Join configuration texts. A later line replaces an earlier one with the same key (for nodes
    and partitions: the same name), and `Key=` with no value removes it. A node keeps its address.
    """
    lines: dict[str, str] = {}
    for line in filter(None, map(str.strip, "\n".join(texts).splitlines())):
        key = line.partition("=")[0].lower()
        if key in ("nodename", "partitionname"):
            key = line.split()[0].lower()
        if "Port=" not in line:
            line += "".join(re.findall(r" NodeHostname=.* Port=\d+", lines.get(key, "")))
        lines[key] = line
    return "".join(f"{line}\n" for line in lines.values() if not line.endswith("="))


def _authentication(folder: Path) -> str:
    return f"""
        SlurmUser=root
        AuthType=auth/munge
        AuthInfo=socket={folder}/munge.sock
        AuthAltTypes=auth/jwt
        AuthAltParameters=jwt_key={folder}/jwt.key
    """


def _slurmdbd_conf(folder: Path, first_port: int) -> str:
    # "localhost" is MariaDB's word for its unix socket, which MYSQL_UNIX_PORT names.
    return f"""
        DbdHost=localhost
        DbdPort={port_of("slurmdbd", first_port)}
        CommunicationParameters=NoInAddrAny
        PidFile={folder}/run/slurmdbd
        LogFile=/dev/null
        StorageType=accounting_storage/mysql
        StorageHost=localhost
        StorageUser=root
    """


def _slurm_conf(name: str, own: Place, database: Place) -> str:
    folder, first_port = own
    # Nodes may share a host name only in a Slurm that was built with --enable-multiple-slurmd.
    nodes = "\n".join(
        f"NodeName={node} NodeHostname=127.0.0.{number} NodeAddr=127.0.0.1"
        f" Port={port_of(f'slurmd-{node}', first_port)} {shape}"
        for number, (node, shape) in enumerate(NODES.items(), 1)
    )
    return f"""
        ClusterName={name}
        SlurmctldHost={socket.gethostname().partition(".")[0]}(127.0.0.1)
        SlurmctldPort={port_of("slurmctld", first_port)}
        SlurmdPort={first_port}
        CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
        AccountingStorageType=accounting_storage/slurmdbd
        AccountingStorageHost=127.0.0.1
        AccountingStoragePort={port_of("slurmdbd", database.first_port)}
        AccountingStoragePass={database.folder}/munge.sock
        StateSaveLocation={folder}/state
        SlurmdSpoolDir={folder}/spool/%n
        SlurmctldPidFile={folder}/run/slurmctld
        SlurmdPidFile={folder}/run/slurmd-%n
        SlurmctldLogFile=/dev/null
        SlurmdLogFile={folder}/log/steps-%n
        {nodes}
    """


def _write_secret(path: Path, content: bytes) -> None:
    path.touch(mode=0o600)
    path.write_bytes(content)


def write(name: str, own: Place, database: Place, release: str, conf: str, dbd_conf: str) -> None:
    """Fill a cluster's folder. `conf` and `dbd_conf` are merged into the defaults. `database` is
    the cluster whose slurmdbd and keys it uses: itself, or the one that it stands beside."""
    folder = own.folder
    for part in ("log", "pid", "run", "spool", "state"):
        (folder / part).mkdir()
        (folder / part).chmod(0o755)
    authentication = _authentication(database.folder)
    if own == database:
        _write_secret(folder / "munge.key", os.urandom(128))
        _write_secret(folder / "jwt.key", os.urandom(32))
        slurmdbd_conf = merge(authentication, _slurmdbd_conf(*own), dbd_conf)
        _write_secret(folder / "slurmdbd.conf", slurmdbd_conf.encode())

    for index in range(4):
        os.mknod(folder / f"gpu{index}", stat.S_IFCHR | 0o600, os.stat(os.devnull).st_rdev)
    addresses = _slurm_conf(name, own, database)
    files = {
        "slurm.conf": merge(authentication, addresses, PARTITIONS, POLICY, PRETENCE, conf),
        "gres.conf": f"NodeName=gpu1 Name=gpu Type=titanrtx File={folder}/gpu[0-3]\n",
    }
    if release >= "24.05":
        files["cgroup.conf"] = "CgroupPlugin=disabled\n"
    for file, text in files.items():
        (folder / file).write_text(text)
        (folder / file).chmod(0o644)
