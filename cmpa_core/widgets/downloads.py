"""A download that depends on fields beside it."""

from collections.abc import Callable
from secrets import token_hex

import streamlit as st

_PRESS = """<script>{
  const press = (tries) => {
    const button = document.querySelector(".st-key-KEY button:enabled");
    if (button) button.click();
    else if (tries) setTimeout(press, 100, tries - 1);
  };
  press(100);
}</script>"""


def download_as_typed(file: str, content: Callable[[], bytes], help: str) -> None:
    """A button for a file that follows what the fields show, even before Enter is pressed.

    A download button would give the file of the last run. A plain button sends the fields first,
    and the run that follows draws the download and presses it.
    """
    if st.button(file, help=help, icon=":material/download:", type="primary"):
        key = f"fetch-{token_hex(4)}"
        with st.container(key=f"unseen-{key}"):
            st.download_button(file, content, file, key=key, on_click="ignore")
            st.html(_PRESS.replace("KEY", key), unsafe_allow_javascript=True)
