"""Reading, drawing and converting the files that a task has made."""

from typing import TYPE_CHECKING

from sayso.core.documents import marks
from sayso.core.documents.layout import Box
from sayso.core.documents.limits import MAX_FILE_BYTES, TooLarge, Unreadable
from sayso.core.documents.pictures import IMAGE_SUFFIXES
from sayso.core.documents.reading import (
    CSV_SUFFIXES,
    DOCUMENT_SUFFIXES,
    OFFICE_SUFFIXES,
    PDF_SUFFIX,
    WORKBOOK_SUFFIXES,
    pictures_of,
    read_document,
    read_pdf,
)
from sayso.core.documents.references import column_letters
from sayso.core.documents.sheets import Formula, Number, Sheet, Workbook, shown
from sayso.core.documents.text_document import HEADING, TextDocument
from sayso.core.sandbox.helper_programs import NoDrawingProgram, as_pdf
from sayso.core.tools.browser.links import Seen, Standing, read_local, text_before, web_links
from sayso.core.tools.browser.live_page import LivePage, PageNotice, Span
from sayso.core.tools.browser.offline_site import MARKDOWN_SUFFIXES, PAGE_SUFFIXES, Problem
from sayso.core.tools.browser.rendering import PHONE_WIDTH, Rendering
from sayso.core.tools.browser.sites import is_web
from sayso.core.tools.preview.saving import converted, forms_of

if TYPE_CHECKING:
    from sayso.core.documents.pdf import Pdf
