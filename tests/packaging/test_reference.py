import runpy
from pathlib import Path


def test_the_settings_page_is_up_to_date():
    reference = runpy.run_path(str(Path(__file__).parents[2] / "packaging" / "reference.py"))
    assert reference["PAGE"].read_text(encoding="utf-8") == reference["page"](), "run packaging/reference.py"
