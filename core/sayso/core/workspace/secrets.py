"""Which files probably hold credentials, judging by any name that leads to them."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from fnmatch import translate
from functools import cached_property
from pathlib import Path

from sayso.core.workspace.stat_cache import stamp_of, walk_files

PACKAGE_FOLDERS = re.compile(r"site-packages|node_modules|python3\.\d+|registry|toolchains|pkg|pkgs")
"""Installed packages hold sample keys by the dozen, and very many files to look through."""

_NAMES = (
    ".env", ".env.*", "*.env", ".envrc", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd",
    ".git-credentials", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "*.pem", "*.key", "*.p12", "*.pfx",
    "*.jks", "*.keystore", "*.kdbx", "*.ppk", "*.tfstate", "*.tfvars", "credentials", "credentials.json",
    "credentials.toml", "client_secret*.json", "service-account*.json", "secrets.json", "secrets.toml",
    "secrets.yaml", "secrets.yml",
)  # fmt: skip
_HARMLESS = ("*.example", "*.sample", "*.template", "cacert.pem")

_SECRET = re.compile("|".join(map(translate, _NAMES)), re.IGNORECASE)
_NOT_SECRET = re.compile("|".join(map(translate, _HARMLESS)), re.IGNORECASE)
_SECRET_FOLDERS = {".ssh", ".aws", ".gnupg", ".kube"}


def is_secret(path: str) -> bool:
    """`path` is a file's path in the workspace, written with `/`."""
    *folders, name = path.split("/")
    has_secret_name = bool(_SECRET.match(name)) and not _NOT_SECRET.match(name)
    return has_secret_name or not _SECRET_FOLDERS.isdisjoint(map(str.lower, folders))


def secret_files(root: Path, files: Mapping[str, os.DirEntry[str]]) -> set[str]:
    """Those of a folder's files that have a secret's name, or that a link with such a name leads to."""
    found = set()
    for path, entry in files.items():
        if is_secret(path) or (entry.name in _SECRET_FOLDERS and entry.is_symlink()):
            with suppress(OSError, ValueError):
                target = Path(os.path.realpath(root / path, strict=True))
                name = target.relative_to(root).as_posix()
                if not target.is_dir():
                    found.add(name)
                elif entry.name in _SECRET_FOLDERS:
                    found.update(each for each in files if each.startswith(f"{name}/"))
    inodes = {stamp.inode for path in found if (stamp := stamp_of(root / path)) and stamp.links > 1}
    return found | {path for path, entry in files.items() if inodes and entry.inode() in inodes}


class Secrets:
    """Tells whether a file under a folder is a secret. The other names of each are looked for once."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def __contains__(self, path: str) -> bool:
        """Blocks on the disk."""
        return is_secret(path) or path in self._found

    @cached_property
    def _found(self) -> set[str]:
        return secret_files(self._root, dict(walk_files(self._root, PACKAGE_FOLDERS)))
