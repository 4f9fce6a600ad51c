from sayso.core.base.settings import profile_edits
from support import until
from support.driving import view


async def test_the_footer_shows_the_share_that_was_cached(user):
    await user.launch()
    claude = user.profile.model_copy(update={"model": "claude-sonnet-5-5", "api": "messages"})
    user.window.app_state.services.settings.change(profile_edits("default", claude))
    await user.start(view("."))
    await user.finished()
    usage, cached = user.state.main.model.last_usage, user.window.footer.cached
    await until(cached.isVisible)
    assert cached.text() == f"{100 * usage.cached_tokens // usage.input_tokens}% cached"
    assert f"{usage.cached_tokens:,}" in cached.toolTip()


async def test_the_footer_says_nothing_of_a_server_that_caches_nothing(user):
    await user.start(view("."))
    await user.finished()
    await user.reads("220 tokens")
    assert not user.window.footer.cached.isVisible()
