"""Install the MCP reference filesystem server into .dev/, while there is a network."""

import shutil
import subprocess

from scripts.devtools.project import DEV

PACKAGE = "@modelcontextprotocol/server-filesystem"
VERSION = "2026.8.31"
FOLDER = DEV / f"mcp-filesystem-{VERSION}"
SERVER = FOLDER / "node_modules" / PACKAGE / "dist/index.js"

if __name__ == "__main__" and not SERVER.exists() and (npm := shutil.which("npm")):
    options = ["--no-save", "--no-package-lock", "--ignore-scripts", "--loglevel=error"]
    subprocess.run(
        [npm, "install", "--prefix", FOLDER, *options, f"{PACKAGE}@{VERSION}"],
        check=True,
    )
