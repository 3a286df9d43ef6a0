"""A campaign in Chromium, from plain text to released chains."""

from tests.server.conftest import new_browser_page, site  # noqa: F401
from tests.server.test_play import collect, play_to_chains  # noqa: F401


def test_three_players_take_a_plain_text_to_chains(site, collect, new_browser_page, tmp_path):  # noqa: F811
    project, link, _ = collect("fox.txt", "A fox met Ada. She fed it.")
    play_to_chains(site, project, link, new_browser_page, tmp_path, "Ada")
