"""Whatever the boundary, commands leave the tree that a plain shell leaves, and undo restores the first."""

import random
import shlex
import shutil
import subprocess

import pytest

from sayso.core.workspace.changes import NO_CHANGES
from support import tree

pytestmark = pytest.mark.slow

NAMES = ["a.txt", "docs", "docs/b.txt", "docs/旧 c", "docs/deep", "docs/deep/d", "n", "n/e", "-f"]
COMMANDS = [
    "echo {n} > {a}",
    "echo {n} >> {a}",
    ": > {a}",
    ": <> {a}",
    "rm -rf {a}",
    "rm -rf {a}; mkdir {a}",
    "rm -rf {a}; echo {n} > {a}",
    "mkdir -p {a} && echo {n} > {a}/{n}",
    "mkdir -p {a}",
    "rmdir {a}",
    "test -e {b} || mv -T {a} {b}",
    "test -f {a} && mv -T {a} {b}",
    "test -f {a} && cp -T {a} {b}",
    "test -f {a} && sed -i s/^/{n}/ {a}",
    "ln -sT nowhere{n} {a}",
    "rm -rf {a}; ln -sT a.txt {a}",
    "test -f {a} && chmod 600 {a}",
    "chmod 750 {a}",
    "touch listing; find . -printf '%p %y %m\\n' | LC_ALL=C sort | cksum > listing",
]
SEEDS = range(3)


def commands(seed, count=20):
    chance = random.Random(seed)

    def one():
        a, b = (shlex.quote(f"./{name}") for name in chance.sample(NAMES, 2))
        return "{ " + chance.choice(COMMANDS).format(a=a, b=b, n=chance.randrange(10)) + "; }"

    return ["; ".join(one() for _ in range(chance.randint(1, 3))) for _ in range(count)]


def plain_copy(desk):
    plain = shutil.copytree(desk.workspace, desk.root / "plain")

    def run(command):
        subprocess.run(["bash", "-c", command], cwd=plain, capture_output=True, check=False)
        return tree(plain)

    return run


@pytest.mark.parametrize("seed", SEEDS)
async def test_commands_applied_one_by_one_match_a_plain_shell_and_can_be_undone(desk, seed):
    plain, history = plain_copy(desk), []
    for command in commands(seed):
        before = tree(desk.workspace)
        history.append(((await desk.land(command)).change_set, before))
        assert tree(desk.workspace) == plain(command), command
    assert any(change_set for change_set, _ in history)
    for change_set, before in reversed(history):
        desk.apply(change_set.inverse())
        assert tree(desk.workspace) == before


@pytest.mark.parametrize("seed", SEEDS)
async def test_a_draft_with_discarded_calls_matches_a_plain_shell_and_can_be_undone(confined, seed):
    plain, original, draft = plain_copy(confined), tree(confined.workspace), NO_CHANGES
    for number, command in enumerate(commands(f"draft {seed}", count=30)):
        result = await confined.shell(command, draft=draft)
        if number % 3 != 1:
            draft, expected = draft.then(result.change_set), plain(command)
    assert tree(confined.workspace) == original != expected
    confined.apply(draft)
    assert tree(confined.workspace) == expected
    confined.apply(draft.inverse())
    assert tree(confined.workspace) == original


@pytest.mark.parametrize(
    "command",
    [
        "mkfifo pipe && chmod 640 pipe",
        "echo x > $'caf\\xe9' && echo y > $'two\\nlines'",
        "mkdir -p locked/in && echo x > locked/in/f && chmod 444 locked/in/f && chmod 555 locked/in locked",
        "tar cf /dev/stdout docs | (mkdir out && tar xf - -C out)",
        "echo x > new && ln new twin",
        'perl -e \'rename "docs", "papers" or die $!\'',
        "python -c \"import os; os.mkdir('to'); os.replace('docs', 'to')\"",
    ],
    ids=["pipe", "names", "read-only", "archive", "hard-link", "perl-rename", "python-rename"],
)
async def test_unusual_commands_match_a_plain_shell(desk, command):
    original, expected = (
        tree(desk.workspace),
        plain_copy(desk)(command.replace("python", "python3")),
    )
    result = await desk.land(command)
    assert result.exit_code == 0
    assert tree(desk.workspace) == expected != original
    desk.apply(result.change_set.inverse())
    assert tree(desk.workspace) == original
