import subprocess
import sys

LOADED_LATER = (
    "sayso.core.facade.running", "sayso.core.agent", "sayso.core.app", "sayso.core.approval",
    "sayso.core.toolkit", "sayso.core.tools.shell", "sayso.core.tools.files", "sayso.core.tools.browser",
    "sayso.desktop.views.window.task_page", "sayso.desktop.views.settings", "sayso.core.facade.tasks",
    "sayso.core.task.events", "sayso.core.llm", "sayso.core.documents", "sayso.core.sandbox", "filelock",
    "openai", "httpx2", "mcp", "playwright", "ddgs", "llama_cpp", "keyring", "markdown_it", "pygments",
    "openpyxl", "docx", "pypdf", "PIL", "chardet", "pandas",
)  # fmt: skip


def test_the_agent_the_tools_and_heavy_libraries_are_not_imported_with_the_window():
    script = "import sys, sayso.desktop.launch, sayso.desktop.app; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "sayso.desktop.views.window.start_page" in loaded.split()
    assert set(loaded.split()).isdisjoint(LOADED_LATER)


def test_heavy_libraries_are_not_imported_with_the_tools():
    script = "import sys, sayso.core.app.tasks, sayso.core.facade.previews; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "sayso.core.tools.registry" in loaded.split()
    assert set(loaded.split()).isdisjoint(
        {"playwright", "mcp", "ddgs", "openpyxl", "pypdf", "pypdfium2", "lxml", "python_socks"}
    )
