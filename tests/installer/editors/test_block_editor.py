from hypothesis import given
from hypothesis import strategies as st

from whydone.installer.editors import block_editor

file_texts = st.text(st.sampled_from(["a", "é", " ", "\t", "\n", "\r", "#"]), max_size=12)


@given(text=file_texts, after_shebang=st.booleans())
def test_block_edit_is_idempotent_and_reversible(text, after_shebang):
    text = f"#!/bin/sh\n{text}" if after_shebang else text
    installed_text = block_editor.set_block(text, block_editor.SHELL, "one\ntwo", at_start=after_shebang)

    assert block_editor.read_block(installed_text, block_editor.SHELL) == "one\ntwo"
    assert block_editor.set_block(installed_text, block_editor.SHELL, "one\ntwo") == installed_text
    assert (
        block_editor.remove_block(
            block_editor.set_block(installed_text, block_editor.SHELL, "three"), block_editor.SHELL
        )
        == text
    )


def test_read_ignores_marker_inside_sentence():
    text = "Leave the <!-- whydone:start --> block alone.\n"
    assert block_editor.read_block(text, block_editor.MARKDOWN) is None
