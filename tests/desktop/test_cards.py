from support.driving import bash


async def test_a_command_runs_only_once_it_is_approved(user):
    await user.start(bash("echo hi > a.txt", purpose="<b>Greet</b>"))
    card = await user.card()
    await user.reads("The model says: “<b>Greet</b>”", card)
    assert user.tree() == {}
    await user.click("Approve")
    assert (await user.finished()).files == ("a.txt",)
    assert user.read("a.txt") == "hi\n"
