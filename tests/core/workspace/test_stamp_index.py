"""An index that is refreshed again and again knows what a new one would."""

import random
import subprocess

import pytest

from sayso.core.workspace.folder_watch import FolderWatch
from sayso.core.workspace.stat_cache import StampIndex, differences, scan, settle

NAMES = ["a", "b", "d", "d/a", "d/e", "d/e/b"]
STEPS = [
    "echo $RANDOM > {0}", "echo x >> {0}", "echo $RANDOM > {0}", "mkdir -p {0}", "rm -r {0}", "mv {0} {1}",
    "ln {0} {1}", "ln -s nowhere {0}", "chmod 750 {0}", "touch -d 2001-01-01 {0}",
]  # fmt: skip


@pytest.mark.parametrize("seed", range(4))
def test_after_any_commands(tmp_path, seed):
    chance, index = random.Random(seed), StampIndex(tmp_path, watch=FolderWatch())
    for _ in range(40):
        script = "; ".join(chance.choice(STEPS).format(*chance.sample(NAMES, 2)) for _ in range(2))
        before = dict(index.stamps)
        subprocess.run(["bash", "-c", script], cwd=tmp_path, capture_output=True, check=False)
        changed = index.refresh(after_a_job=True)
        assert index.stamps == scan(tmp_path), script
        assert changed == {path: before.get(path) for path in differences(before, index.stamps)}
        settle(index.stamps.values())
