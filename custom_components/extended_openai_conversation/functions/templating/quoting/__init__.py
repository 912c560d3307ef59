"""Keep values as data in a shell command, SQL, a URL, a header or a JSON body.

A template is rendered to pieces: the author's own text, and values. Each language's
module then finds out from the author's text alone where a value stands, and writes
the value so that it stays one value there.
"""

from .pieces import Pieces, TemplateValue, own
from .template import QuotingTemplate, compile_quoting

__all__ = ["Pieces", "QuotingTemplate", "TemplateValue", "compile_quoting", "own"]
