"""Batch scripts, put to quote and to real sbatch: neither may take what the other refuses."""

import re

import pytest

pytestmark = pytest.mark.releases

HEAD = "#!/bin/sh\n#SBATCH -p gpu -o /dev/null\n"

MISTAKES = """
    -mem=4G | -mem 4G | -time=1:00:00 | -nodes=1 | -gres=gpu:1 | -account=chem | -job-name=x
    -mail-type=END | -cpus-per-task=2 | -partition=gpu | --mem=64GiB | --mem=4Gi | --mem=1.5G
    --mem = 4G | --mem=4 G | --mem-per-cpu=2GiB | --tmp=1GiB | --job-name=my job | --job-name = x
    --cpu-per-task=4 | --cpus=4 | --n=2 | --gpu=1 | --walltime=10 | --exclusive user | --hold=yes
    \N{EN DASH}mem=4G | --time=1h | --time=1:2:3:4 | --ntasks=$N | --mail-type=ENDED | -Z
    --dependency=afterok:$ID | --open-mode=x | --signal=x@y | --begin=soon | -m round | --nice 5
    --hint=fast | --account= | --wait-all-nodes=2 | -c 2 --gres=gpu:1 --cpus-per-gpu=4
    --mem-per-gpu=4G | --mem=1G --mem-per-cpu=1G
    --gres=gpu:TitanRTX:1 | --gres=GPU:1 | -G TitanRTX:1 | --gres=gpu:titanrtx:1,gpu:1
    --gres=gpu:2 --gpus-per-task=1 -n 1 | --gres-flags=foo | --signal=FOO@90
    --gpus-per-socket=1 | --gpus-per-task=1 | --ntasks-per-gpu=2 | -t 10 --time-min=20
    -G 2 --ntasks-per-gpu=1 --ntasks-per-node=2 | --tres-per-task=gpu:1 -n 1
"""
SOUND = """
    --mem=4gb | --mem 4096 | --mem-per-c=1G | -J "my job" | --mail-user=
    --mail-type=begin,END | --mail-type END,FOO | -m block:cyclic | -m *:block | -m plane=1
    --signal=B:USR1@60 | --signal 10 | --open-mode=append | --begin=now+1hour | -b 23:59 | -H
    --dependency=singleton | -vH | -k | --nice=5 | --nice | --requeue | --export=NONE | --tmp=0
    --hint=compute_bound | --exclusive=user | --comment=-x | --get-user-env
    --array=[1-3] | --constraint="" | --exclude= | --gpus=titanrtx | --gres-flags=enforce-binding
    --gres=gpu:2 --gpus-per-task=1 -n 2 | --signal=SIGTERM@30 | --gres=gpu:titanrtx:1
    --gpus-per-task=1 -N 1 | --gpus-per-task=1 -N 1 --ntasks-per-node=2 | --ntasks-per-gpu=2 -n 2
"""


def each(options):
    return [line.strip() for line in re.split(r" \| |\n", options) if line.strip()]


def sbatch_takes(cluster, path):
    return cluster.run("sbatch", "--chdir=/tmp", path, user="ana", check=False).returncode == 0


def is_silently_priced(result):
    return result.returncode == 0 and not result.stderr and result.json()["quotes"][0]["billing"]


def test_what_sbatch_refuses_gets_no_price(cluster, budgettop):
    scripts = [f"{HEAD}#SBATCH {options}\ntrue\n" for options in each(MISTAKES)]
    scripts += [HEAD.replace("\n", "\r\n"), f"{HEAD}true\r\n", f"\ufeff{HEAD}"]
    wrong = []
    for script in scripts:
        path = budgettop.write("job.sh", script)
        result = budgettop("quote", "--json", path)
        has_price = result.returncode == 0 and result.json()["quotes"][0]["billing"]
        if sbatch_takes(cluster, path) or has_price or not result.stderr:
            wrong.append(f"{script!r}: {result.stderr}")
    assert not wrong, "\n".join(wrong)


def test_what_sbatch_takes_is_priced(cluster, budgettop):
    wrong = []
    for options in each(SOUND):
        path = budgettop.write("job.sh", f"{HEAD}#SBATCH {options}\ntrue\n")
        result = budgettop("quote", "--json", path)
        if not sbatch_takes(cluster, path) or not is_silently_priced(result):
            wrong.append(f"{options}: {result.stderr}")
    assert not wrong, "\n".join(wrong)


def test_a_script_without_an_interpreter_is_priced_with_a_warning(cluster, budgettop):
    path = budgettop.write("job.sh", "#SBATCH -n 3\n")
    assert not sbatch_takes(cluster, path)
    made = budgettop("quote", "--json", path, status=0).json()
    assert made["quotes"][0]["billing"] == 3 and "begin with #!" in made["warnings"][0]


def test_one_dash_is_read_as_sbatch_reads_it(cluster, budgettop):
    path = budgettop.write("job.sh", f"{HEAD}#SBATCH -exclusive --hold\n")
    assert sbatch_takes(cluster, path)
    result = budgettop("quote", "--json", path, status=0)
    assert result.json()["quotes"][0]["allocation"].startswith("cpu=1,")
    assert "sbatch reads -exclusive as -e xclusive" in result.stderr


def test_every_option_in_the_help_of_sbatch_is_known(cluster, budgettop):
    names = set(re.findall(r"^ +(?:-\w, )?--([a-z-]+)", cluster.run("sbatch", "-h").stdout, re.M))
    assert len(names) > 70
    unknown = []
    for name in sorted(names - {"help", "usage", "version"}):
        result = budgettop("quote", "--json", "-", stdin=f"{HEAD}#SBATCH --{name}\n")
        if re.search("has no option|ambiguous|came with", result.stderr):
            unknown.append(result.stderr)
    assert not unknown


def test_an_array_has_each_index_once(cluster, budgettop):
    job = cluster.sbatch("--hold --array 1-3,2-8:2,3")
    tasks = cluster.run("squeue", "-hrj", job).stdout.splitlines()
    made = budgettop("quote", "--json", "--array", "1-3,2-8:2,3", status=0).json()["quotes"][0]
    assert made["jobs"] == len(tasks) == 6


def test_an_option_that_this_release_lacks(cluster, budgettop):
    path = budgettop.write("job.sh", f"{HEAD}#SBATCH -n 2 --tres-per-task=gres/gpu:1\n")
    result = budgettop("quote", "--json", path)
    if sbatch_takes(cluster, path):
        assert result.json()["quotes"][0]["billing"] == 45614
    else:
        assert "refuses --tres-per-task=gres/NAME, which came with 23.11" in result.stderr
