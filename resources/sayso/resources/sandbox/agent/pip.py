"""Stands where pip would be, to say what is installed and how packages are added."""

import sys

if __name__ != "__main__":
    raise ImportError("There is no pip here. Call the install_packages tool.")

if sys.argv[1:2] in (["list"], ["freeze"], ["show"]):
    from importlib.metadata import distributions

    print(*sorted(f"{package.name}=={package.version}" for package in distributions()), sep="\n")
else:
    sys.exit("pip cannot change this Python. Call the install_packages tool with the packages' names.")
