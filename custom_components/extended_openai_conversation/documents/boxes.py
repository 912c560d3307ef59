"""Cut the text of a page into the pieces that get a box each."""

import re

# A letter of a script without spaces stands alone, as a word there may begin anywhere.
_ALONE = "\u0e00-\u109f\u1780-\u17ff\u3005-\u9fff\uac00-\ud7a3\U00020000-\U0003ffff"
PIECE = re.compile(rf"([^\W{_ALONE}]+|\S)\s*")
"""A word or one other character as its group, and the space after it."""
SCALE = 1000
"""The width and the height of a page, in the units of a box."""
