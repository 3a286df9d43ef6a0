"""The CommunityMPA dashboard: `streamlit run app.py`."""

from cmpa_core.ui.app import menu, shell

SECTIONS = {
    "": {"overview": "dashboard", "data": "database", "collect": "sports_esports"},
    "The crowd": {
        "communities": "groups",
        "annotators": "person",
        "spammers": "flag",
        "machines": "smart_toy",
    },
    "The labels": {"documents": "article", "ambiguity": "call_split"},
    "Results": {"quality": "fact_check", "export": "ios_share"},
}

shell.set_up_page()
page = menu.show(SECTIONS)
opened = shell.show_sidebar()
menu.adapt(SECTIONS, opened.corpus)
page.run()
menu.adapt(SECTIONS, opened.corpus)  # the page has fitted it by now
