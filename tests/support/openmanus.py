"""An OpenManus folder as people leave it: half filled in, with examples still there."""

import json

from support import write

KEY, TOKEN = "sk-canary-0123456789", "canary-token-9876543210"
CONFIG = f"""\
# 全局配置
[llm]
model = "qwen-max"
base_url = "https://models.invalid/v1/"
api_key = "{KEY}"
max_tokens = 8192
max_input_tokens = 100000
temperature = 0.0

[llm.vision]
model = "claude"
base_url = "https://example.invalid/v1/"
api_key = "YOUR_API_KEY"

[llm."快速"]
model = "qwen-turbo"

[browser]
headless = false
disable_security = true

[browser.proxy]
password = "canary-password"

[daytona]
daytona_api_key = "canary-daytona"

[mcp]
server_reference = "app.mcp.server"
"""
SERVERS = {
    "笔记": {"type": "stdio", "command": "no-such-notes", "args": ["--all"], "env": {"NOTES_TOKEN": TOKEN}}
}


def openmanus(parent, config=CONFIG, servers=SERVERS):
    files = {"config.toml": config, "mcp.json": json.dumps({"mcpServers": servers}, indent=2)}
    write(parent / "OpenManus" / "config", files)
    return parent / "OpenManus"
