import random
import subprocess

from hypothesis import given
from hypothesis import strategies as st

from sayso.core.workspace import diff
from sayso.core.workspace.text import split_lines

texts = st.lists(st.sampled_from(["a\n", "b\n", "c\n", "d\r\n", "\n", "-- e\n", "f"]), max_size=60).map(
    "".join
)


@given(texts, texts, st.randoms(use_true_random=False))
def test_some_hunks_and_then_the_others_give_the_new_text(old, new, chance):
    old_lines, new_lines = split_lines(old), split_lines(new)
    found = diff.hunks(old_lines, new_lines)
    chosen = {index for index in range(len(found)) if chance.random() < 0.5}
    grown = sum(len(found[index].new) - len(found[index].old) for index in chosen)
    assert len(split_lines(diff.with_hunks(old_lines, new_lines, chosen))) == len(old_lines) + grown
    assert diff.with_hunks(old_lines, new_lines, range(len(found))) == new
    assert diff.with_hunks(old_lines, new_lines, ()) == old


@given(texts, texts)
def test_git_turns_the_old_text_into_the_new_with_our_diff(tmp_path, old, new):
    (tmp_path / "f").write_bytes(old.encode())
    if patch := diff.unified(split_lines(old), split_lines(new), "a/f", "b/f"):
        subprocess.run(
            ["git", "apply", "--whitespace=nowarn"], input=patch.encode(), cwd=tmp_path, check=True
        )
    assert (tmp_path / "f").read_bytes() == new.encode()


def test_a_few_changes_in_a_long_repetitive_file_stay_small():
    old = ["same\n", "again\n"] * 25_000
    new = list(old)
    new[100], new[40_000] = "one\n", "two\n"
    assert sum(len(block.old) + len(block.new) for block in diff.blocks(old, new)) <= 12


def test_a_shuffled_file_still_gives_a_true_diff():
    old = [f"{n % 20_000}\n" for n in range(50_000)]
    new = random.Random(1).sample(old, len(old))
    assert diff.with_hunks(old, new, range(len(old))) == "".join(new)
